//go:build cgo

package symbols

import (
	"bytes"
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// maxDepth bounds how far down a tree definitions are looked for.
const maxDepth = 200

// scope is where a node stands.
type scope struct {
	path  string
	kind  outline.Kind // of the innermost definition
	local bool         // inside a function or a value, whose variables are not listed
	depth int
}

// named is one definition that a node makes.
type named struct {
	kind      outline.Kind
	name      *sitter.Node
	container string       // if the name itself says so, as in A::b
	body      *sitter.Node // where the head ends, if not at the node's own body
	isAlias   bool         // what the node holds is not this name's own
}

// treeWalker gathers the definitions of one tree.
type treeWalker struct {
	*grammar
	file        *source.File
	cursor      *sitter.TreeCursor
	types       map[uint16]string // spares a copy from C for each node
	definitions []outline.Definition
}

func (w *treeWalker) children(in scope) {
	in.depth++
	if in.depth > maxDepth || !w.cursor.GotoFirstChild() {
		return
	}
	for more := true; more; more = w.cursor.GotoNextSibling() {
		w.visit(w.cursor.Node(), in)
	}
	w.cursor.GotoParent()
}

func (w *treeWalker) visit(node *sitter.Node, in scope) {
	if !node.IsNamed() || (in.local && !w.mayDefine(node)) {
		return
	}
	nodeType := w.typeOf(node)
	inner := in
	inner.local = in.local || slices.Contains(w.closures, nodeType)
	for _, n := range w.define(w, node, nodeType, in) {
		isValue := n.kind == outline.Variable || n.kind == outline.Property
		if n.name == nil || n.name.IsMissing() || (isValue && in.local) {
			continue
		}
		d := w.definition(node, n, in)
		w.definitions = append(w.definitions, d)
		if n.isAlias {
			continue
		}
		inner.path, inner.kind = outline.Qualify(d.Container, d.Name), d.Kind
		inner.local = isValue || n.kind == outline.Function || n.kind == outline.Method
	}
	if !inner.local || w.mayDefine(node) {
		w.children(inner)
	}
}

// mayDefine spares the walk through code that has none of the words with which
// a local definition starts.
func (w *treeWalker) mayDefine(node *sitter.Node) bool {
	text := w.file.Text[node.StartByte():node.EndByte()]
	return slices.ContainsFunc(w.localWords, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

func (w *treeWalker) definition(node *sitter.Node, n named, in scope) outline.Definition {
	name := strings.TrimPrefix(w.text(n.name), ":") // of a Ruby symbol
	offset := int(n.name.EndByte()) - len(name)
	line := w.file.LineOf(offset)
	start, end := int(node.StartByte()), int(node.EndByte())
	lineStart, lineEnd := w.file.LineSpan(line)

	// Annotations on lines of their own are no part of the signature.
	headStart := start
	if start < lineStart && bytes.ContainsAny(w.file.Text[start:start+1], "@#[") {
		headStart = lineStart
	}
	headEnd := min(end, lineEnd)
	if n.body == nil {
		n.body = node.ChildByFieldName("body")
	}
	if n.body != nil {
		headEnd = w.headEnd(n.body)
	} else if n.kind == outline.Function && !w.indented {
		headEnd = end
	}
	return outline.Definition{
		Name: name, Kind: n.kind.Within(in.kind), Container: outline.Qualify(in.path, n.container),
		Offset: offset, Line: line + 1, EndLine: max(line, w.file.LineOf(w.lastByte(node))) + 1,
		Signature: outline.Signature(w.file.Text[headStart:max(headStart, headEnd)]),
	}
}

// headEnd returns the end of the code before a body.
func (w *treeWalker) headEnd(body *sitter.Node) int {
	for before := body.PrevSibling(); w.indented && before != nil; before = before.PrevSibling() {
		if !before.IsExtra() {
			return int(before.EndByte())
		}
	}
	return int(body.StartByte())
}

// lastByte leaves out the comments that a grammar takes into an indented body.
func (w *treeWalker) lastByte(node *sitter.Node) int {
	start, end := w.file.LineSpan(w.file.LineOf(max(int(node.EndByte())-1, 0)))
	lastLine := bytes.TrimSpace(w.file.Text[start:end])
	for w.indented && (len(lastLine) == 0 || bytes.ContainsAny(lastLine, `#\`)) {
		i := int(node.ChildCount()) - 1
		for i >= 0 && node.Child(uint(i)).IsExtra() {
			i--
		}
		if i < 0 {
			break
		}
		node = node.Child(uint(i))
	}
	return max(int(node.EndByte())-1, 0)
}

func (w *treeWalker) typeOf(node *sitter.Node) string {
	if node == nil {
		return ""
	}
	id := node.KindId()
	name, ok := w.types[id]
	if !ok {
		name = node.Kind()
		w.types[id] = name
	}
	return name
}

func (w *treeWalker) text(node *sitter.Node) string {
	if node == nil {
		return ""
	}
	return node.Utf8Text(w.file.Text)
}

// child returns the first child that has one of the types.
func (w *treeWalker) child(node *sitter.Node, types ...string) *sitter.Node {
	for i := range node.ChildCount() {
		if child := node.Child(i); slices.Contains(types, w.typeOf(child)) {
			return child
		}
	}
	return nil
}

// byName returns the definition whose name is in the field "name" of node.
func byName(node *sitter.Node, kind outline.Kind) []named {
	return []named{{kind: kind, name: node.ChildByFieldName("name")}}
}

// fields returns the children in a field that may occur more than once.
func fields(node *sitter.Node, name string) []sitter.Node {
	cursor := node.Walk()
	defer cursor.Close()
	return node.ChildrenByFieldName(name, cursor)
}
