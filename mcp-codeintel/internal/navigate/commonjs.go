package navigate

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// throughCommonJS adds the references that lie beyond "module.exports = { a }" and
// "const { a } = require(…)". To TypeScript, each side of such a shorthand is a symbol of its own.
func (n *Navigator) throughCommonJS(ctx context.Context, server *lsp.Server, word string, locations []lsp.Location, withDeclaration bool) ([]lsp.Location, error) {
	if outline.Language(locations[0].Path) != "javascript" {
		return locations, nil
	}
	known, files := map[lsp.Location]bool{}, map[string]*source.File{}
	for _, l := range locations {
		known[l] = true
	}
	for i := 0; i < len(locations); i++ {
		l := locations[i]
		file, isRead := files[l.Path]
		if !isRead {
			file, _ = n.Workspace.Read(l.Path) // the place stands without its text
			files[l.Path] = file
		}
		if file == nil || !isShorthand(file, file.Offset(l.Position), word) {
			continue
		}
		more, err := server.References(ctx, file, file.Offset(l.Position), withDeclaration)
		if err != nil {
			return nil, err
		}
		for _, l := range more {
			if !known[l] {
				known[l], locations = true, append(locations, l)
			}
		}
	}
	return locations, nil
}

// crossesCommonJS reports whether t's file may export or import it by such a shorthand.
func crossesCommonJS(t Target) bool {
	return t.File.Language() == "javascript" &&
		slices.ContainsFunc(t.File.Uses(t.Word), func(offset int) bool { return isShorthand(t.File, offset, t.Word) })
}

// isShorthand reports whether the word at offset may be exported or imported as a property.
func isShorthand(file *source.File, offset int, word string) bool {
	rest, ok := bytes.CutPrefix(file.Text[offset:], []byte(word))
	rest = bytes.TrimSpace(rest)
	return ok && len(rest) > 0 && strings.IndexByte(",}/", rest[0]) >= 0 &&
		(bytes.Contains(file.Text, []byte("exports")) || bytes.Contains(file.Text, []byte("require(")))
}
