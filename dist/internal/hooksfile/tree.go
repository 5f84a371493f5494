package hooksfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/dist/internal/lines"
	"omx/shared/jsondoc"
)

// A node is a JSON value, and where it is in the text.
type node struct {
	kind       jsontext.Kind
	name       string // as a member of an object
	nameStart  int    // where the member begins; for any other value, start
	start, end int
	parent     *node
	children   []*node
}

type treeReader struct {
	*jsontext.Decoder
	text string
}

func parseTree(text string) (*node, error) {
	// Spaces in place of a BOM keep the offsets true.
	if rest, found := strings.CutPrefix(text, lines.BOM); found {
		text = strings.Repeat(" ", len(lines.BOM)) + rest
	}
	r := treeReader{jsontext.NewDecoder(strings.NewReader(text)), text}
	root, err := r.value(nil)
	if err == nil {
		if _, err = r.ReadToken(); errors.Is(err, io.EOF) {
			return root, nil
		} else if err == nil {
			err = errors.New("more follows the object")
		}
	}
	offset := r.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:offset], "\n"), err)
}

// next returns where the next token starts.
func (r treeReader) next() int {
	return len(r.text) - len(strings.TrimLeft(r.text[r.InputOffset():], " \t\r\n,:"))
}

func (r treeReader) value(parent *node) (*node, error) {
	if r.StackDepth() > jsondoc.MaxDepth {
		return nil, fmt.Errorf("nested more than %d deep", jsondoc.MaxDepth)
	}
	n := &node{parent: parent, nameStart: r.next()}
	if parent != nil && parent.kind == '{' {
		name, err := r.ReadToken()
		if err != nil {
			return nil, err
		}
		n.name = name.String()
	}
	n.start = r.next()
	token, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	n.kind = token.Kind()
	if n.kind == '{' || n.kind == '[' {
		for r.PeekKind() != '}' && r.PeekKind() != ']' {
			child, err := r.value(n)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
		_, err = r.ReadToken()
	}
	n.end = int(r.InputOffset())
	return n, err
}

// member returns an object's member. It is nil if there is none, or n is nil.
func (n *node) member(name string) *node {
	for _, child := range n.items() {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (n *node) items() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) isLast() bool { return n.parent.children[len(n.parent.children)-1] == n }

// path names a node that is reached through objects alone.
func (n *node) path() string {
	if n.parent == nil {
		return ""
	}
	return n.parent.path() + "/" + n.name
}
