package tomledit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"omx/shared/textfile"
)

// maxDepth bounds keys and values, since TOML decoders need quadratic time for deep ones.
const maxDepth = 100

// An item is a table header or a key-value pair, with its place in the text.
type item struct {
	path       []string // from the root of the document
	depth      int      // how much of path the enclosing header or inline table spells out
	header     bool
	inline     bool  // the value is an inline table
	parent     *item // the inline table that holds it, if any
	start, end int   // a pair's key and value; a header's key
	value      int   // where a pair's value starts
}

// index lists the items of text in the order in which they start.
func index(text string) ([]*item, error) {
	body := strings.TrimPrefix(text, textfile.BOM)
	indexer := indexer{text: text, base: len(text) - len(body)}
	var parser unstable.Parser
	parser.Reset([]byte(body))

	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		if depth(node) > maxDepth {
			return nil, fmt.Errorf("a key or value is nested more than %d deep", maxDepth)
		}
		if node.Kind == unstable.KeyValue {
			indexer.addPair(node, table, nil)
			continue
		}
		header := indexer.addKey(node, nil)
		header.header = true
		table = header.path
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// Highlight is a slice of the parser's input, so the capacities give its offset.
		offset := min(cap(parser.Data())-cap(syntax.Highlight), len(body))
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(body[:offset], "\n"), syntax)
	}
	return indexer.items, parser.Error()
}

// depth counts the key parts and arrays on the longest path down from node.
func depth(node *unstable.Node) int {
	own, below := 0, 0
	if node.Kind == unstable.Array {
		own = 1
	}
	for children := node.Children(); children.Next(); {
		if child := children.Node(); child.Kind == unstable.Key {
			own++
		} else {
			below = max(below, depth(child))
		}
	}
	return own + below
}

type indexer struct {
	text  string
	base  int // where the parser's input starts in text
	items []*item
}

// addKey records an item that spans node's key.
func (x *indexer) addKey(node *unstable.Node, table []string) *item {
	it := &item{path: slices.Clone(table), depth: len(table)}
	for keys := node.Key(); keys.Next(); {
		key := keys.Node()
		if len(it.path) == it.depth {
			it.start = x.base + int(key.Raw.Offset)
		}
		it.end = x.base + int(key.Raw.Offset+key.Raw.Length)
		it.path = append(it.path, string(key.Data))
	}
	x.items = append(x.items, it)
	return it
}

// addPair records a key-value pair and, if its value is an inline table, the pairs inside.
func (x *indexer) addPair(node *unstable.Node, table []string, parent *item) {
	it := x.addKey(node, table)
	it.parent = parent
	it.value = len(x.text) - len(strings.TrimLeft(x.text[it.end:], " \t="))
	it.end = x.base + int(node.Raw.Offset+node.Raw.Length)
	it.inline = node.Value().Kind == unstable.InlineTable
	if !it.inline {
		return
	}
	for members := node.Value().Children(); members.Next(); {
		x.addPair(members.Node(), it.path, it)
	}
}

// within reports whether path is table itself or lies below it.
func within(path, table []string) bool {
	return len(path) >= len(table) && slices.Equal(path[:len(table)], table)
}
