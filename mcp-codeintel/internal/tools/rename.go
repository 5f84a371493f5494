package tools

import (
	"context"
	"strings"

	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/navigate"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

// Editing is the parameters of the tools that change source.
type Editing struct {
	DryRun *bool `json:"dryRun" desc:"Default: true"`
	Paging
}

func (e Editing) isDry() bool { return e.DryRun == nil || *e.DryRun }

type fileEdit struct {
	File  string `json:"file"`
	Edits int    `json:"edits"`
	Diff  string `json:"output"` // empty once applied
}

// editSummary is the part of a reply that those tools share.
type editSummary struct {
	DryRun    bool `json:"dryRun"`
	FileCount int  `json:"fileCount"`
	EditCount int  `json:"editCount"`
	page.More
}

// carryOut applies the changes or, in a dry run, shows them.
func (s *session) carryOut(changes []edit.Change, in Editing) ([]fileEdit, editSummary, error) {
	summary := editSummary{DryRun: in.isDry(), FileCount: len(changes)}
	if !summary.DryRun {
		if err := edit.Apply(s.Workspace, changes); err != nil {
			return nil, summary, err
		}
	}
	var files []fileEdit
	for _, change := range changes {
		summary.EditCount += change.Count
		file := fileEdit{File: s.Workspace.Show(change.File.Path), Edits: change.Count}
		if !summary.DryRun {
			files = append(files, file)
			continue
		}
		for _, file.Diff = range splitDiff(change.Diff(file.File)) {
			files = append(files, file)
		}
	}
	files, summary.More = page.List(files, in.Offset, page.ListBudget)
	return files, summary, nil
}

// splitDiff cuts a diff into parts that each fit a page, and together are all of it.
func splitDiff(diff string) []string {
	const size = page.ListBudget * 3 / 4
	var parts []string
	for len(diff) > size {
		part := page.Clip(diff, size)
		if end := strings.LastIndexByte(part, '\n'); end > 0 {
			part = part[:end+1]
		}
		parts, diff = append(parts, part), diff[len(part):]
	}
	return append(parts, diff)
}

func renameTool(s *state) mcpserver.Tool {
	type input struct {
		Pointing
		NewName string `json:"newName" required:"true"`
		Partial bool   `json:"partial" desc:"Apply even if not exact"`
		Editing
	}
	type output struct {
		Symbol  string     `json:"symbol"`
		NewName string     `json:"newName"`
		Changes []fileEdit `json:"changes"`
		editSummary
		navigate.Origin
	}
	spec := mcpserver.Spec{
		Name: "lsp_rename", Command: "rename", Effect: mcpserver.Destroys,
		Description: "Rename a symbol in all files or none. Shows a diff unless dryRun is false.",
	}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*output, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err == nil && !in.isDry() {
			err = edit.Writable(s.Workspace, target.File.Path)
		}
		if err != nil {
			return nil, err
		}
		changes, origin, err := s.Rename(ctx, target, in.NewName)
		if err != nil {
			return nil, err
		}
		if !origin.Exact && !in.isDry() && !in.Partial {
			return nil, fault.New(fault.NotAllowed,
				"nothing was changed, because the rename might be incomplete: %s. Set partial to apply it, and edit the rest yourself", origin.Note)
		}
		out := &output{Symbol: target.Word, NewName: in.NewName, Origin: origin}
		out.Changes, out.editSummary, err = s.carryOut(changes, in.Editing)
		return out, err
	})
}
