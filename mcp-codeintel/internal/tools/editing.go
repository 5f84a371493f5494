package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/navigate"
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

// fileOperation is a file that an edit creates, moves or deletes.
type fileOperation struct {
	Kind edit.OperationKind `json:"kind"`
	File string             `json:"file"`
	To   string             `json:"to,omitempty"`
}

// editSummary is the part of a reply that those tools share.
type editSummary struct {
	DryRun     bool            `json:"dryRun"`
	FileCount  int             `json:"fileCount"`
	EditCount  int             `json:"editCount"`
	Operations []fileOperation `json:"fileOperations,omitempty"`
	footer

	howToApply string
}

func (e editSummary) printEdits(w io.Writer, files []fileEdit, origin navigate.Origin) error {
	var body strings.Builder
	for _, file := range files {
		body.WriteString(cmp.Or(file.Diff, file.File+": "+page.Count(file.Edits, "edit")+"\n"))
	}
	for _, o := range e.Operations {
		fmt.Fprintln(&body, strings.TrimSpace(fmt.Sprint(o.Kind, " ", o.File, " ", o.To)))
	}
	summary := page.Count(e.EditCount, "edit") + " in " + page.Count(e.FileCount, "file")
	switch {
	case e.EditCount == 0:
	case e.DryRun:
		fmt.Fprintf(&body, "%s, not yet written: ask again with %s\n", summary, e.howToApply)
	default:
		fmt.Fprintf(&body, "wrote %s\n", summary)
	}
	return e.print(w, body.String(), "nothing to change", origin)
}

// carryOut applies the plan or, in a dry run, shows it.
func (s *session) carryOut(ctx context.Context, plan edit.Plan, in Editing) ([]fileEdit, editSummary, error) {
	summary := editSummary{DryRun: in.isDry(), FileCount: len(plan.Changes), howToApply: s.Workspace.SpellParam("dryRun") + "=false"}
	if !summary.DryRun {
		if err := plan.Apply(ctx, s.Workspace); err != nil {
			return nil, summary, err
		}
	}
	for _, o := range plan.Operations {
		summary.Operations = append(summary.Operations, fileOperation{o.Kind, s.Workspace.Show(o.Path), s.Workspace.Show(o.To)})
	}
	var files []fileEdit
	for _, change := range plan.Changes {
		summary.EditCount += change.Count
		file := fileEdit{File: s.Workspace.Show(change.File.Path), Edits: change.Count}
		if !summary.DryRun {
			files = append(files, file)
			continue
		}
		for _, part := range splitDiff(change.Diff(file.File)) {
			file.Diff = part
			files = append(files, file)
		}
	}
	shown, footer := pageOf(s, len(files), in.Offset, page.ListBudget, func(i int) fileEdit { return files[i] })
	summary.footer = footer
	return shown, summary, nil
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
