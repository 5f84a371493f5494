//go:build cgo

package symbols

import (
	"bytes"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// withoutKotlinAnnotations blanks each @Name and its arguments. The grammar takes a
// declaration that follows one for part of an expression, and reports no error.
func withoutKotlinAnnotations(file *source.File) []byte {
	text, code := bytes.Clone(file.Text), file.Code()
	for start, b := range code {
		isLabel := start > 0 && outline.IsWordByte(code[start-1]) // return@each
		if b != '@' || isLabel {
			continue
		}
		end := start + 1
		for end < len(code) && (outline.IsWordByte(code[end]) || code[end] == '.' || code[end] == ':') {
			end++
		}
		end = max(end, file.Closing(end)+1)
		for i := start; i < end; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
	}
	return text
}

func defineKotlin(w *treeWalker, node *sitter.Node, nodeType string, _ scope) []named {
	n := named{kind: outline.Class}
	switch nodeType {
	case "class_declaration", "object_declaration", "companion_object":
		n.body = w.child(node, "class_body", "enum_class_body")
		if w.typeOf(n.body) == "enum_class_body" {
			n.kind = outline.Enum
		} else if w.child(node, "interface") != nil {
			n.kind = outline.Interface
		}
	case "function_declaration":
		n.kind, n.body = outline.Function, w.child(node, "function_body")
	case "type_alias":
		n.kind = outline.Type
	case "enum_entry":
		n.kind = outline.Property
	case "class_parameter":
		n.kind = outline.Property
		if w.child(node, "val", "var") == nil {
			return nil
		}
	case "property_declaration":
		n.kind, node = outline.Variable, w.child(node, "variable_declaration")
		if node == nil {
			return nil
		}
	default:
		return nil
	}
	n.name = w.child(node, "identifier")
	return []named{n}
}
