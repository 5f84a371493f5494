package lsp

import (
	"omx/mcp-codeintel/internal/source"
)

// libraries is the stamps of the places where packages get installed. They are
// too large to follow file by file, and a server remembers a failed import, so
// it is restarted when one of them changes.
type libraries map[string]source.Stamp

func (l libraries) add(paths ...string) {
	for _, path := range paths {
		if _, known := l[path]; !known {
			l[path], _ = source.StampOf(path) // one that is missing may yet appear
		}
	}
}

func (l libraries) changed() bool {
	for path, stamp := range l {
		if now, _ := source.StampOf(path); now != stamp {
			return true
		}
	}
	return false
}
