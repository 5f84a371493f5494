package index

import (
	"bytes"
	"slices"
	"sync"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
)

// maxRecent is how many files' symbols are kept for questions about one file.
const maxRecent = 8

// recent is the files that were asked about last, the newest first.
type recent struct {
	mu    sync.Mutex
	files []recentFile
}

type recentFile struct {
	path string
	text []byte
	list symbols.List
}

// SymbolsOf returns the definitions in file, and parses it only if its text is new.
// The caller must not change them.
func (x *Index) SymbolsOf(file *source.File) symbols.List {
	r := &x.recent
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, known := range r.files {
		if known.path == file.Path && bytes.Equal(known.text, file.Text) {
			return known.list
		}
	}
	list := symbols.Of(file)
	r.files = slices.Insert(r.files[:min(len(r.files), maxRecent-1)], 0, recentFile{file.Path, file.Text, list})
	return list
}
