package index

import (
	"bytes"
	"slices"
	"sync"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
)

// The bounds of the files whose symbols are kept for the next question.
const (
	maxRecent      = 256
	maxRecentBytes = 16 << 20
)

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
	kept, size := 0, len(file.Text)
	for kept < min(len(r.files), maxRecent-1) && size+len(r.files[kept].text) <= maxRecentBytes {
		size += len(r.files[kept].text)
		kept++
	}
	clear(r.files[kept:])
	r.files = slices.Insert(r.files[:kept], 0, recentFile{file.Path, file.Text, list})
	return list
}
