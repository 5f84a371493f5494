//go:build cgo

package symbols

// #include <stddef.h>
// void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
import "C"

import (
	"sync"
	"time"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"omx/mcp-codeintel/internal/source"
)

const (
	// parseLimit ends a parse that has lost its way; patterns then read the file.
	parseLimit = 5 * time.Second
	// chunkSize bounds what the binding copies each time that the parser asks for text.
	chunkSize = 16 << 10
	maxFlaws  = 20
)

// useLibcAllocator undoes the binding's routing of every allocation through Go,
// which costs a third of a parse.
var useLibcAllocator = sync.OnceFunc(func() { C.ts_set_allocator(nil, nil, nil, nil) })

func hasGrammar(language string) bool { return grammarOf(language) != nil }

// parse returns nil if it runs out of time.
func parse(g *grammar, file *source.File) *sitter.Tree {
	text := file.Text
	if g.prepare != nil {
		text = g.prepare(file)
	}
	useLibcAllocator()
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(sitter.NewLanguage(g.language())) != nil {
		return nil
	}
	parser.SetTimeoutMicros(uint64(parseLimit.Microseconds())) //nolint:staticcheck // its replacement leaks the callback
	return parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		return text[min(offset, len(text)):min(offset+chunkSize, len(text))]
	}, nil, nil)
}

func parseTree(file *source.File) List {
	g := grammarOf(file.Language())
	tree := parse(g, file)
	if tree == nil {
		return List{}
	}
	defer tree.Close()
	root := tree.RootNode()
	w := treeWalker{grammar: g, file: file, cursor: root.Walk(), types: map[uint16]string{}}
	defer w.cursor.Close()
	w.children(scope{})
	return List{w.definitions, TreeSitter, !root.HasError()}
}

func treeFlaws(file *source.File) (flaws []Flaw, ok bool) {
	tree := parse(grammarOf(file.Language()), file)
	if tree == nil {
		return nil, false
	}
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	for len(flaws) < maxFlaws {
		switch node := cursor.Node(); {
		case node.IsMissing():
			flaws = append(flaws, Flaw{Offset: int(node.StartByte()), Message: "possible syntax error: missing " + node.Kind()})
		case node.IsError(), node.HasError() && !cursor.GotoFirstChild():
			flaws = append(flaws, Flaw{Offset: int(node.StartByte()), Message: "possible syntax error"})
		case node.HasError():
			continue
		}
		for !cursor.GotoNextSibling() {
			if !cursor.GotoParent() {
				return flaws, true
			}
		}
	}
	return flaws, true
}
