//go:build cgo

package symbols

import (
	"strings"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

func cGrammar(language func() unsafe.Pointer) *grammar {
	return &grammar{
		language: language, define: defineC,
		prepare:  func(file *source.File) []byte { return endDirectives(withoutAnnotations(file)) },
		closures: []string{"compound_statement", "friend_declaration", "parameter_list"},
	}
}

func defineC(w *treeWalker, node *sitter.Node, nodeType string, _ scope) []named {
	switch nodeType {
	case "struct_specifier", "union_specifier":
		return w.aggregate(node, outline.Struct)
	case "class_specifier":
		return w.aggregate(node, outline.Class)
	case "enum_specifier":
		return w.aggregate(node, outline.Enum)
	case "namespace_definition":
		return byName(node, outline.Module)
	case "alias_declaration", "concept_definition":
		return byName(node, outline.Type)
	case "enumerator", "preproc_def":
		return byName(node, outline.Variable)
	case "preproc_function_def":
		return []named{{kind: outline.Function, name: node.ChildByFieldName("name"), body: node.ChildByFieldName("value")}}
	case "function_definition", "declaration", "field_declaration", "type_definition":
		return w.declared(node, nodeType)
	default:
		return nil
	}
}

func (w *treeWalker) aggregate(node *sitter.Node, kind outline.Kind) []named {
	if node.ChildByFieldName("body") == nil {
		return nil // a use, or a forward declaration
	}
	return []named{w.unqualify(named{kind: kind, name: node.ChildByFieldName("name")})}
}

func (w *treeWalker) declared(node *sitter.Node, nodeType string) []named {
	var all []named
	for _, declarator := range fields(node, "declarator") {
		n := w.declarator(&declarator)
		switch {
		case nodeType == "type_definition":
			n.kind = outline.Type
		case nodeType == "field_declaration" && n.kind == outline.Variable:
			n.kind = outline.Property
		case nodeType == "function_definition" && n.kind == outline.Variable:
			continue // a macro has misled the parser
		}
		all = append(all, n)
	}
	// In "struct a {…} b;" the members are a's, so the walk has to reach a.
	if inline := node.ChildByFieldName("type"); nodeType != "type_definition" && inline != nil &&
		inline.ChildByFieldName("body") != nil && inline.ChildByFieldName("name") != nil {
		return nil
	}
	return all
}

// declarator digs the name out of pointers, arrays and parameter lists. The one
// of those that is nearest to the name decides whether it is a function.
func (w *treeWalker) declarator(node *sitter.Node) named {
	n := named{kind: outline.Variable}
	for node != nil && strings.HasSuffix(w.typeOf(node), "_declarator") {
		switch w.typeOf(node) {
		case "function_declarator":
			n.kind = outline.Function
		case "pointer_declarator", "array_declarator":
			n.kind = outline.Variable
		}
		if w.typeOf(node) == "reference_declarator" || w.typeOf(node) == "parenthesized_declarator" { // these have no field
			node = node.NamedChild(max(node.NamedChildCount(), 1) - 1)
		} else {
			node = node.ChildByFieldName("declarator")
		}
	}
	n.name = node
	n = w.unqualify(n)
	if n.container != "" && n.kind == outline.Function {
		n.kind = outline.Method
	}
	return n
}

// unqualify moves the A of A::b into the container, and drops template arguments.
func (w *treeWalker) unqualify(n named) named {
	for range maxDepth {
		switch w.typeOf(n.name) {
		case "qualified_identifier", "scope_resolution":
			outer, _, _ := strings.Cut(w.text(n.name.ChildByFieldName("scope")), "<")
			n.container = outline.Qualify(n.container, strings.ReplaceAll(outer, "::", "."))
		case "template_type", "template_function":
		default:
			return n
		}
		n.name = n.name.ChildByFieldName("name")
	}
	return named{}
}
