package tools

import (
	"cmp"
	"context"
	"io"

	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type hoverReply struct {
	File        string          `json:"file"`
	Position    source.Position `json:"position"` // with the line from 1
	Word        string          `json:"word"`
	LineContent string          `json:"lineContent"`
	Hover       string          `json:"hover"`
	Local       *symbol         `json:"localDefinition"`
	navigate.Origin
}

func (h *hoverReply) Print(w io.Writer) error {
	body := renderLines([]line{{file: h.File, number: h.Position.Line, text: h.LineContent}}, false)
	return footer{}.print(w, body+cmp.Or(h.Hover, "nothing is known about "+h.Word)+"\n", "", h.Origin)
}

func hoverTool(s *state) mcpserver.Tool {
	const maxText = 3000
	spec := mcpserver.Spec{Name: "lsp_hover", Command: "hover", Description: "A symbol's type and documentation."}
	return newTool(s, spec, func(ctx context.Context, s *session, in Pointing) (*hoverReply, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		hover, err := s.Hover(ctx, target)
		if err != nil {
			return nil, err
		}
		file := target.File
		out := &hoverReply{
			File: s.Workspace.Show(file.Path), Position: file.Position(target.Offset), Word: target.Word,
			LineContent: file.Excerpt(target.Offset), Hover: page.Clip(hover.Text, maxText), Origin: hover.Origin,
		}
		out.Position.Line++
		if in.Symbol == "" {
			out.Position.Character = *in.Character
		}
		if len(hover.Text) > maxText {
			out.Hover += "… (" + s.Workspace.Spell("lsp_definition") + " has the rest)"
		}
		if hover.Local != nil {
			out.Local = new(symbolOf(*hover.Local, "", file.Position(hover.Local.Offset).Character))
		}
		return out, nil
	})
}
