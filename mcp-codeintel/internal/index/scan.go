package index

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/files"
	"omx/shared/textfile"
)

// Scan returns the files of a tree that contain one of the words, and the names of
// what may contain one and could not be read.
func Scan(ctx context.Context, tree files.Tree, words ...string) (found []*source.File, unread []string, err error) {
	hasWord := func(content []byte) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(content, []byte(word)) })
	}
	found = make([]*source.File, len(tree.Files))
	unread, err = ReadAll(ctx, tree, hasWord, func(i int, content []byte) {
		if hasWord(content) {
			found[i] = source.New(filepath.Join(tree.Root, tree.Files[i]), bytes.Clone(content))
		}
	})
	return slices.DeleteFunc(found, func(f *source.File) bool { return f == nil }), unread, err
}

// ReadAll passes each text file to visit, from several goroutines. It returns the files
// and folders that it could not read. A file that looks binary, as UTF-16 does, counts
// among them if its text matters.
func ReadAll(ctx context.Context, tree files.Tree, matters func(text []byte) bool, visit files.Visitor) (unread []string, err error) {
	visited := make([]bool, len(tree.Files))
	unread, err = tree.Read(ctx, source.MaxSize, func() files.Visitor {
		return func(i int, content []byte) {
			visited[i] = true
			visit(i, content)
		}
	})
	if err != nil {
		return nil, err
	}
	for i, name := range tree.Files {
		if !visited[i] && !slices.Contains(unread, name) && matters(decoded(filepath.Join(tree.Root, name))) {
			unread = append(unread, name)
		}
	}
	return append(unread, tree.Unreadable...), nil
}

func decoded(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(textfile.NewReader(file), source.MaxSize)) // what was read will do
	return text
}
