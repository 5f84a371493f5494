//go:build cgo

package symbols

import (
	sitter "github.com/tree-sitter/go-tree-sitter"

	"omx/shared/outline"
)

func defineRuby(w *treeWalker, node *sitter.Node, nodeType string, in scope) []named {
	method := outline.Function
	if in.kind == outline.Module {
		method = outline.Method
	}
	switch nodeType {
	case "method", "singleton_method", "alias":
		return byName(node, method)
	case "call":
		return w.madeByCall(node, method)
	case "assignment", "operator_assignment":
		left := w.unqualify(named{kind: outline.Variable, name: node.ChildByFieldName("left")})
		if w.typeOf(left.name) == "constant" {
			return []named{left}
		}
		return nil
	case "module":
		return []named{w.unqualify(named{kind: outline.Module, name: node.ChildByFieldName("name")})}
	case "class":
		return []named{w.unqualify(named{kind: outline.Class, name: node.ChildByFieldName("name")})}
	default:
		return nil
	}
}

// madeByCall returns the methods that attr_reader, alias_method and their like define.
func (w *treeWalker) madeByCall(call *sitter.Node, method outline.Kind) (all []named) {
	arguments := call.ChildByFieldName("arguments")
	if arguments == nil || call.ChildByFieldName("receiver") != nil {
		return nil
	}
	count, kind := arguments.NamedChildCount(), method
	switch w.text(call.ChildByFieldName("method")) {
	case "attr", "attr_reader", "attr_writer", "attr_accessor":
		kind = outline.Property
	case "alias_method", "define_method", "define_singleton_method":
		count = min(count, 1)
	default:
		return nil
	}
	for i := range count {
		name := arguments.NamedChild(i)
		if w.typeOf(name) == "string" && name.NamedChildCount() == 1 {
			name = name.NamedChild(0)
		}
		if w.typeOf(name) == "simple_symbol" || w.typeOf(name) == "string_content" {
			all = append(all, named{kind: kind, name: name})
		}
	}
	return all
}
