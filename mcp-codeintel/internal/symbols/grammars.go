//go:build cgo

package symbols

import (
	"unsafe"

	kotlin "github.com/tree-sitter-grammars/tree-sitter-kotlin/bindings/go"
	sitter "github.com/tree-sitter/go-tree-sitter"
	c "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	php "github.com/tree-sitter/tree-sitter-php/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// grammar says which nodes of one language are definitions.
type grammar struct {
	language   func() unsafe.Pointer
	define     func(w *treeWalker, node *sitter.Node, nodeType string, in scope) []named
	closures   []string                  // the types of node that hold local code without defining a name
	localWords []string                  // a definition in local code contains one of these
	indented   bool                      // no brace ends a head or a body
	prepare    func(*source.File) []byte // if set, gives the text to parse, with every offset kept
}

func grammarOf(language string) *grammar {
	switch language {
	case "typescript":
		return scriptGrammar(typescript.LanguageTypescript)
	case "tsx":
		return scriptGrammar(typescript.LanguageTSX)
	case "javascript":
		return scriptGrammar(javascript.Language)
	case "python":
		return &grammar{language: python.Language, define: definePython, closures: []string{"call", "string"}, localWords: []string{"def", "class"}, indented: true}
	case "rust":
		return &grammar{language: rust.Language, define: defineRust, closures: []string{"token_tree"}, localWords: []string{"fn ", "struct ", "enum ", "trait "}}
	case "java":
		return &grammar{language: java.Language, define: defineJava, closures: []string{"block"}, localWords: []string{"class ", "record "}}
	case "c":
		return cGrammar(c.Language)
	case "cpp":
		return cGrammar(cpp.Language)
	case "ruby":
		return &grammar{language: ruby.Language, define: defineRuby, localWords: []string{"def ", "class ", "alias", "define_"}, indented: true}
	case "php":
		return &grammar{language: php.LanguagePHP, define: definePHP, localWords: []string{"function "}}
	case "kotlin":
		return &grammar{
			language: kotlin.Language, define: defineKotlin, prepare: withoutKotlinAnnotations,
			closures: []string{"block", "lambda_literal"}, localWords: []string{"fun ", "class "},
		}
	default:
		return nil
	}
}

func definePython(w *treeWalker, node *sitter.Node, nodeType string, in scope) []named {
	switch nodeType {
	case "function_definition":
		return byName(node, outline.Function)
	case "class_definition":
		return byName(node, outline.Class)
	case "type_alias_statement":
		name := node.ChildByFieldName("left")
		for name != nil && w.typeOf(name) != "identifier" {
			if w.typeOf(name) != "type" && w.typeOf(name) != "generic_type" {
				return nil // type(x).y = z
			}
			name = name.NamedChild(0)
		}
		return []named{{kind: outline.Type, name: name}}
	case "assignment":
		var all []named
		for ; !in.local && w.typeOf(node) == "assignment" && len(all) < maxDepth; node = node.ChildByFieldName("right") {
			all = w.targets(all, node.ChildByFieldName("left"))
		}
		return all
	default:
		return nil
	}
}

// targets adds the variables that an assignment's left side binds.
func (w *treeWalker) targets(all []named, left *sitter.Node) []named {
	switch w.typeOf(left) {
	case "identifier", "shorthand_property_identifier_pattern":
		return append(all, named{kind: outline.Variable, name: left})
	case "pair_pattern":
		return w.targets(all, left.ChildByFieldName("value"))
	case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "object_pattern", "array_pattern", "rest_pattern":
		for i := range left.NamedChildCount() {
			all = w.targets(all, left.NamedChild(i))
		}
	}
	return all
}

func defineRust(w *treeWalker, node *sitter.Node, nodeType string, _ scope) []named {
	switch nodeType {
	case "function_item", "function_signature_item":
		return byName(node, outline.Function)
	case "macro_definition":
		return []named{{kind: outline.Function, name: node.ChildByFieldName("name"), body: w.child(node, "{", "(", "[")}}
	case "struct_item", "union_item":
		return byName(node, outline.Struct)
	case "enum_item":
		return byName(node, outline.Enum)
	case "trait_item":
		return byName(node, outline.Trait)
	case "type_item", "associated_type":
		return byName(node, outline.Type)
	case "mod_item":
		return byName(node, outline.Module)
	case "const_item", "static_item":
		return byName(node, outline.Variable)
	case "field_declaration", "enum_variant":
		return byName(node, outline.Property)
	case "impl_item":
		name := node
		for next := node.ChildByFieldName("type"); next != nil; {
			name, next = next, next.ChildByFieldName("type")
			if next == nil {
				next = name.ChildByFieldName("name")
			}
		}
		return []named{{kind: outline.Impl, name: name}}
	default:
		return nil
	}
}

func defineJava(_ *treeWalker, node *sitter.Node, nodeType string, _ scope) []named {
	switch nodeType {
	case "class_declaration", "record_declaration":
		return byName(node, outline.Class)
	case "interface_declaration", "annotation_type_declaration":
		return byName(node, outline.Interface)
	case "enum_declaration":
		return byName(node, outline.Enum)
	case "method_declaration", "constructor_declaration", "compact_constructor_declaration", "annotation_type_element_declaration":
		return byName(node, outline.Function)
	case "enum_constant":
		return byName(node, outline.Property)
	case "field_declaration", "constant_declaration":
		var all []named
		for _, declarator := range fields(node, "declarator") {
			all = append(all, byName(&declarator, outline.Property)...)
		}
		return all
	default:
		return nil
	}
}

func definePHP(w *treeWalker, node *sitter.Node, nodeType string, _ scope) []named {
	switch nodeType {
	case "function_definition", "method_declaration":
		return byName(node, outline.Function)
	case "class_declaration":
		return byName(node, outline.Class)
	case "interface_declaration":
		return byName(node, outline.Interface)
	case "trait_declaration":
		return byName(node, outline.Trait)
	case "enum_declaration":
		return byName(node, outline.Enum)
	case "namespace_definition":
		return byName(node, outline.Module)
	case "enum_case":
		return byName(node, outline.Property)
	case "const_declaration", "property_declaration":
		var all []named
		for i := range node.NamedChildCount() {
			element := node.NamedChild(i)
			if w.typeOf(element) == "property_element" {
				element = w.child(element, "variable_name")
			} else if w.typeOf(element) != "const_element" {
				continue
			}
			if element != nil {
				all = append(all, named{kind: outline.Variable, name: w.child(element, "name")})
			}
		}
		return all
	default:
		return nil
	}
}
