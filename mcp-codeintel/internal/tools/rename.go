package tools

import (
	"context"
	"io"

	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/navigate"
	"omx/shared/fault"
	"omx/shared/mcpserver"
)

type renameReply struct {
	Symbol  string     `json:"symbol"`
	NewName string     `json:"newName"`
	Changes []fileEdit `json:"changes"`
	editSummary
	navigate.Origin
}

func (r *renameReply) Print(w io.Writer) error { return r.printEdits(w, r.Changes, r.Origin) }

func renameTool(s *state) mcpserver.Tool {
	type input struct {
		Pointing
		NewName string `json:"newName" required:"true"`
		Partial bool   `json:"partial" desc:"Apply even if not exact"`
		Editing
	}
	spec := mcpserver.Spec{
		Name: "lsp_rename", Command: "rename", Effect: mcpserver.Destroys,
		Description: "Rename a symbol in all files or none. Shows a diff unless dryRun is false.",
	}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*renameReply, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err == nil && !in.isDry() {
			err = edit.Writable(s.Workspace, target.File.Path)
		}
		if err != nil {
			return nil, err
		}
		plan, origin, err := s.Rename(ctx, target, in.NewName)
		if err != nil {
			return nil, err
		}
		if !origin.Exact && !in.isDry() && !in.Partial {
			return nil, fault.New(fault.NotAllowed,
				"nothing was changed, because the rename might be incomplete: %s. Set %s to apply it, and edit the rest yourself",
				origin.Note, s.Workspace.SpellParam("partial"))
		}
		out := &renameReply{Symbol: target.Word, NewName: in.NewName, Origin: origin}
		out.Changes, out.editSummary, err = s.carryOut(ctx, plan, in.Editing)
		return out, err
	})
}
