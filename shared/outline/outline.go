// Package outline finds the definitions in source code by their shape, without
// a parser. It is fast enough to run over a whole repository, and approximate:
// it sees one definition a line, and nothing that a macro expands to.
package outline

import (
	"bytes"
	"strings"
)

// Kind says what a definition defines.
type Kind string

// The kinds of definition.
const (
	Function  Kind = "function"
	Method    Kind = "method"
	Class     Kind = "class"
	Struct    Kind = "struct"
	Interface Kind = "interface"
	Trait     Kind = "trait"
	Impl      Kind = "impl"
	Enum      Kind = "enum"
	Type      Kind = "type"
	Module    Kind = "module"
	Variable  Kind = "variable" // constants too
	Property  Kind = "property" // fields and the members of an enum too
)

// HasMembers reports whether a function inside this kind of definition is a
// method, and a variable a property.
func (k Kind) HasMembers() bool {
	switch k {
	case Class, Struct, Interface, Trait, Impl, Enum:
		return true
	default:
		return false
	}
}

// Within returns the kind that a definition of kind k has inside one of kind outer.
func (k Kind) Within(outer Kind) Kind {
	switch {
	case k == Function && outer.HasMembers():
		return Method
	case k == Variable && outer.HasMembers():
		return Property
	default:
		return k
	}
}

// Definition is one named thing in a file.
type Definition struct {
	Name      string
	Kind      Kind
	Container string // the enclosing definitions or the receiver, joined by dots
	Line      int    // of the name, from 1
	EndLine   int    // of the last line of the body
	Offset    int    // of the name, in bytes from the start of the file
	Signature string // the head of the definition, on one line
}

// Language returns the lower-case name of the language that a file's name
// stands for, such as "go", "tsx" or "cpp", or "" if this package does not know it.
func Language(fileName string) string {
	if lang := languageOf(fileName); lang != nil {
		return lang.name
	}
	return ""
}

// File returns the definitions in source, in order, or nil if Language does not
// know fileName. Variables inside functions are left out.
func File(fileName string, source []byte) []Definition {
	lang := languageOf(fileName)
	if lang == nil {
		return nil
	}
	s := scanner{lang: lang, source: source, code: mask(lang, source)}
	return s.run()
}

// Code returns a copy of source in which comments and the text of strings are
// blanked, so that offsets and lines stay as they were. For an unknown language
// it returns source itself.
func Code(fileName string, source []byte) []byte {
	if lang := languageOf(fileName); lang != nil {
		return mask(lang, source)
	}
	return source
}

// Qualify joins a container and a name.
func Qualify(container, name string) string {
	if container == "" || name == "" {
		return container + name
	}
	return container + "." + name
}

// IsWordByte reports whether b can be part of an identifier.
func IsWordByte(b byte) bool {
	return b|0x20-'a' < 26 || b-'0' < 10 || b == '_' || b >= 0x80
}

const maxSignature = 200

// Signature puts the head of a definition on one line of bounded length.
func Signature(head []byte) string {
	var buffer [maxSignature + 1]byte
	line, gap := buffer[:0], false
	for _, b := range head {
		if b <= ' ' {
			gap = len(line) > 0 && line[len(line)-1] != '('
			continue
		}
		if len(line) >= maxSignature {
			return strings.ToValidUTF8(string(line), "") + "…"
		}
		if gap && b == ')' {
			line = bytes.TrimSuffix(line, []byte(","))
		} else if gap {
			line = append(line, ' ')
		}
		line, gap = append(line, b), false
	}
	return strings.ToValidUTF8(string(bytes.TrimRight(line, " {:;,=")), "")
}
