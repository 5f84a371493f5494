package index

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/walk"
)

// Uses is where one file's code has a word.
type Uses struct {
	File    *source.File
	Offsets []int
}

// FindUses scans the files below root that keep chooses for an identifier outside
// comments and strings. It also returns the files that it could not read.
func FindUses(ctx context.Context, w *workspace.Workspace, root, word string, keep func(string) bool) (found []Uses, unread []string, err error) {
	tree, err := w.Files(ctx, root, keep)
	if err != nil {
		return nil, nil, err
	}
	return UsesIn(ctx, tree, word)
}

// UsesIn is FindUses for files that have been listed.
func UsesIn(ctx context.Context, tree walk.Tree, word string) (found []Uses, unread []string, err error) {
	found = make([]Uses, len(tree.Files))
	unread, err = tree.Read(ctx, source.MaxSize, func() walk.Visitor {
		return func(i int, content []byte) {
			file := source.New(filepath.Join(tree.Root, tree.Files[i]), content)
			if offsets := file.Uses(word); offsets != nil {
				file.Text = bytes.Clone(file.Text)
				found[i] = Uses{file, offsets}
			}
		}
	})
	return slices.DeleteFunc(found, func(u Uses) bool { return u.File == nil }), unread, err
}
