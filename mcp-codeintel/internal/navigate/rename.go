package navigate

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/fault"
)

// Rename works out the changes that give t a new name. It writes nothing.
func (n *Navigator) Rename(ctx context.Context, t Target, name string) ([]edit.Change, Origin, error) {
	bare := strings.TrimPrefix(strings.ReplaceAll(name, "$", "_"), "#")
	if word, _ := source.New("", []byte(bare)).WordAt(0); word == "" || word != bare || word[0]-'0' < 10 {
		return nil, Origin{}, fault.New(fault.InvalidInput, "newName %.80q is not an identifier", name)
	}
	if name == t.Word {
		return nil, Origin{}, fault.New(fault.InvalidInput, "it is called %s already", name)
	}
	var changes []edit.Change
	var origin Origin
	err := n.Pool.With(ctx, n.Workspace, n.Config, t.File.Path, func(server *lsp.Server) error {
		doubt, err := server.Cover(ctx, n.Workspace, t.File, t.Word)
		if err != nil {
			return err
		}
		r := renaming{audit{n, server, map[lsp.Location]bool{}, nil}, name, map[string][]lsp.Edit{}}
		if err := r.everywhere(ctx, t); err != nil {
			return err
		}
		doubt = joinDoubts(doubt, r.doubt())
		origin = Origin{server.Spec.Name, doubt == "", doubt}
		if changes, err = n.changesOf(r.edits); err != nil {
			return err
		}
		return server.CheckUnchanged(ctx) // else the edits are for other text than was just read
	})
	return changes, origin, err
}

func (n *Navigator) changesOf(edits map[string][]lsp.Edit) ([]edit.Change, error) {
	var changes []edit.Change
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		file, err := n.Workspace.Read(path)
		if err != nil {
			return nil, err
		}
		if err := edit.Confine(n.Workspace, file.Path); err != nil {
			return nil, err
		}
		if bytes.Count(file.Text, []byte("\r")) != bytes.Count(file.Text, []byte("\r\n")) {
			return nil, fault.New(fault.InvalidInput, "%s has a CR without LF, which servers disagree on counting as a line; remove it first", path)
		}
		var replacements []edit.Replacement
		for _, e := range edits[path] {
			replacements = append(replacements, edit.Replacement{Start: file.Offset(e.Range.Start), End: file.Offset(e.Range.End), Text: e.NewText})
		}
		change, err := edit.NewChange(file, replacements)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}
