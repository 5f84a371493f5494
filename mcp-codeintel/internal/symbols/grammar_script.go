//go:build cgo

package symbols

import (
	"strings"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"omx/shared/outline"
)

func scriptGrammar(language func() unsafe.Pointer) *grammar {
	return &grammar{
		language: language,
		define:   defineScript,
		closures: []string{
			"arrow_function", "function_expression", "generator_function", "class_static_block",
			"for_statement", "for_in_statement", "type_parameters", "import_statement",
		},
		localWords: []string{"function", "class", "=>", ") {", "){", "):"},
	}
}

func defineScript(w *treeWalker, node *sitter.Node, nodeType string, in scope) []named {
	switch nodeType {
	case "function_declaration", "generator_function_declaration", "function_signature":
		return byName(node, outline.Function)
	case "class_declaration", "abstract_class_declaration", "class":
		if name := node.ChildByFieldName("name"); name != nil && w.text(name) != in.path {
			return byName(node, outline.Class)
		}
	case "interface_declaration":
		return byName(node, outline.Interface)
	case "enum_declaration":
		return byName(node, outline.Enum)
	case "type_alias_declaration":
		return byName(node, outline.Type)
	case "internal_module", "module":
		return byName(node, outline.Module)
	case "method_definition":
		return byName(node, outline.Method)
	case "method_signature", "abstract_method_signature":
		if !in.local {
			return byName(node, outline.Method)
		}
	case "property_signature", "enum_assignment":
		if in.kind.HasMembers() || in.kind == outline.Type {
			return byName(node, outline.Property)
		}
	case "property_identifier":
		if in.kind == outline.Enum {
			return []named{{kind: outline.Property, name: node}}
		}
	case "public_field_definition":
		return []named{w.bound(node.ChildByFieldName("name"), node.ChildByFieldName("value"))}
	case "field_definition":
		return []named{w.bound(node.ChildByFieldName("property"), node.ChildByFieldName("value"))}
	case "variable_declarator":
		name, value := node.ChildByFieldName("name"), node.ChildByFieldName("value")
		if w.isImport(value) {
			return nil
		}
		if w.typeOf(name) != "identifier" {
			return w.targets(nil, name)
		}
		return []named{w.bound(name, value)}
	case "pair":
		key := node.ChildByFieldName("key")
		n := w.bound(key, node.ChildByFieldName("value"))
		if in.kind == outline.Variable && n.kind == outline.Function && w.typeOf(key) == "property_identifier" {
			n.kind = outline.Method
			return []named{n}
		}
	case "assignment_expression":
		return w.assignedMember(node, in)
	case "export_specifier":
		if alias := node.ChildByFieldName("alias"); w.typeOf(alias) == "identifier" && w.text(alias) != "default" {
			return []named{{kind: outline.Variable, name: alias}}
		}
	case "namespace_export":
		return []named{{kind: outline.Module, name: w.child(node, "identifier")}}
	}
	return nil
}

// isImport reports whether a value is require("m") or import("m"), or a member of either.
func (w *treeWalker) isImport(value *sitter.Node) bool {
	for {
		switch w.typeOf(value) {
		case "member_expression", "await_expression", "parenthesized_expression", "as_expression":
			value = value.NamedChild(0)
		case "call_expression":
			function := value.ChildByFieldName("function")
			return w.typeOf(function) == "import" || (w.typeOf(function) == "identifier" && w.text(function) == "require")
		default:
			return false
		}
	}
}

// bound describes a name by the value that it is given.
func (w *treeWalker) bound(name, value *sitter.Node) named {
	switch w.typeOf(value) {
	case "arrow_function", "function_expression", "generator_function":
		return named{kind: outline.Function, name: name, body: value.ChildByFieldName("body")}
	case "class":
		return named{kind: outline.Class, name: name, body: value.ChildByFieldName("body")}
	default:
		return named{kind: outline.Variable, name: name}
	}
}

// assignedMember recognises "A.prototype.b = …", "exports.b = …" and "a.b = a.c = function".
// Any other member counts only if it is given a function.
func (w *treeWalker) assignedMember(node *sitter.Node, in scope) []named {
	left, value := node.ChildByFieldName("left"), node.ChildByFieldName("right")
	if in.kind != "" || w.typeOf(left) != "member_expression" {
		return nil
	}
	isChained := w.typeOf(value) == "assignment_expression"
	for w.typeOf(value) == "assignment_expression" {
		value = value.ChildByFieldName("right")
	}
	n := w.bound(left.ChildByFieldName("property"), value)
	owner, isMethod := strings.CutSuffix(w.text(left.ChildByFieldName("object")), ".prototype")
	// Neither "exports.a = a" nor a compiler's "exports.a = void 0" makes anything new.
	isNew := w.text(value) != w.text(n.name) && w.text(value) != "void 0"
	isExport := (owner == "exports" || owner == "module.exports") && isNew
	isListed := n.kind != outline.Variable || isExport || isMethod
	if !isListed || strings.ContainsAny(owner, "([\n") {
		return nil
	}
	n.container, n.isAlias = owner, isChained
	if isMethod && n.kind == outline.Variable {
		n.kind = outline.Property
	} else if isMethod {
		n.kind = outline.Method
	}
	return []named{n}
}
