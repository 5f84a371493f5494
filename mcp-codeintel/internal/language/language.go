// Package language holds what differs between programming languages, one file for
// each. Other packages ask For a file's language, and never for its name.
package language

import (
	"cmp"
	"path/filepath"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/files"
	"omx/shared/outline"
)

// Language is a family of languages whose files can use each other's symbols.
// Each embeds generic, and replaces what it knows better.
type Language interface {
	Traits() Traits
	Names
	Declarations
	Modules
	Tests
}

// Names says what the text alone shows about the meaning of a name.
type Names interface {
	// CanMean reports whether the word at offset could stand for s.
	CanMean(file *source.File, offset int, s Symbol) bool
	// AreOne reports whether two definitions of a name are versions of one symbol.
	AreOne(a, b Symbol) bool
	// Repeats reports whether s is only a prototype or a later overload of other.
	Repeats(s, other index.Symbol) bool
	// IsCalledImplicitly reports whether code can call s without its name.
	IsCalledImplicitly(s Symbol) bool
	// IsInterface reports whether a type can have s's members without naming s.
	IsInterface(s Symbol) bool
	// ChecksInterfaces reports whether a server's rename keeps the types in this file in step with their interfaces.
	ChecksInterfaces(file *source.File) bool
}

// Declarations finds the types that code spells out.
type Declarations interface {
	// Binding reports whether the word at offset is given a value or a type there.
	Binding(file *source.File, offset int) (Binding, bool)
	// Result returns where a function's result type starts, if it is spelled out.
	Result(function Symbol) (offset int, ok bool)
	// Bases returns where the names stand of the types that a type takes members from.
	Bases(class Symbol) []int
}

// Modules follows imports.
type Modules interface {
	Imports(file *source.File) []Import
	// Locate returns the paths of the files that make up a module, as imported from
	// a file, or none if it is not the project's. The module "" is the file's own package.
	Locate(tree files.Tree, from *source.File, module string) []string
}

// Tests finds tests, and the commands that run them.
type Tests interface {
	// TestAt returns the name of the test that holds offset. around is the outermost function there.
	TestAt(file *source.File, offset int, around outline.Definition) (name string, ok bool)
	// TestCommands returns commands that run the tests of the code base at root.
	TestCommands(root string, tests []Test) []Command
}

// Traits is the plain facts about a language.
type Traits struct {
	Family   string
	Checkers []check.Checker // the preferred one first
	Mentions []Mention

	Self, Super    []string // the words for a method's own object, and for its base
	FieldModifiers []string // the words that make a constructor's parameter a field
	TypeTakers     []string // functions whose result has the type that is their first argument
	TypeWrappers   []string // generic types that have the members of their argument

	Header      string // the word that every file has to start with, if any
	Inheritance Inheritance
	Calls       CallSyntax
	// FollowsImports is set if Modules and Declarations can tell what a name stands for.
	FollowsImports bool
	// SharesCalls is set if the language's servers count the calls of one member for all that override the same one.
	SharesCalls bool
	// HasFixtures is set if a test runs a function by giving a parameter its name.
	HasFixtures bool
	// HasReliableGrammar is set if the parser seldom takes valid code for broken.
	HasReliableGrammar bool
}

// Inheritance says what it means that a type and its base both have a member.
type Inheritance int

// The kinds of inheritance.
const (
	MayOverride Inheritance = iota // it depends on parameters, or on a word such as "virtual"
	Overrides                      // a call of the base's may run the other
	Hides                          // the two are unrelated
)

// CallSyntax says which uses of a function count as calls.
type CallSyntax int

// The kinds of call syntax.
const (
	WithArguments CallSyntax = iota
	AnyUse
)

// Mention is a way to name a symbol where no language server looks: in a string, a
// template or a manifest.
type Mention struct {
	Extensions []string // of the files; none for the language's own
	// Pattern is a regular expression in which NAME stands for the name, and OWNER for
	// the name of its class or else of its module.
	Pattern     string
	MembersOnly bool
}

// Symbol is a definition in its file. One that is not listed among the file's symbols,
// such as a parameter, has no Kind.
type Symbol struct {
	File *source.File
	outline.Definition
	Parent outline.Definition // the innermost block around it, if any
}

// IsMember reports whether code reaches s through a value, and so without an import.
func (s Symbol) IsMember() bool {
	if s.Kind == "" {
		return s.File.FollowsDot(s.Offset) // self.x = 1
	}
	return s.Kind == outline.Method || s.Kind == outline.Property
}

// IsLocal reports whether s is a function's own.
func (s Symbol) IsLocal() bool { return symbols.IsFunction(s.Parent) && !s.IsMember() }

// Sees reports whether an offset lies in the block that defines s.
func (s Symbol) Sees(file *source.File, offset int) bool {
	line := file.LineOf(offset) + 1
	return file.Path == s.File.Path && s.Parent.Line <= line && line <= s.Parent.EndLine
}

// Binding is what a declaration says about a variable.
type Binding struct {
	Kind BindingKind
	At   int // where the type or the expression starts
}

// BindingKind says what stands at Binding.At.
type BindingKind int

// The kinds of binding.
const (
	Untyped  BindingKind = iota // nothing: a parameter without a type
	Opaque                      // nothing that we can read
	Typed                       // the type
	Assigned                    // the value
	Iterated                    // a collection of such values
)

// Import is one name that an import, or an export of another name, brings in.
type Import struct {
	Local      string // the name in this file; AllNames for a star, and "" for a module's own name
	Name       string // the name in the module; "" for the module itself
	Module     string // "" for a name of this file
	Start, End int    // of the statement
}

// AllNames is the Local of an import that brings in every name.
const AllNames = "*"

// Test is one test, or with no name a whole file of them.
type Test struct {
	Path string // from the root, with slashes
	Name string
}

// Command is a program with its arguments.
type Command struct {
	Dir  string // from the root, with slashes
	Argv []string
}

// For returns the language of a file by its name, which needs an extension: see source.TypedName.
func For(name string) Language {
	switch language := outline.Language(name); language {
	case "go":
		return golang{}
	case "python":
		return python{}
	case "typescript", "tsx", "javascript":
		return typeScript{}
	case "rust":
		return rust{}
	case "c", "cpp":
		return cFamily{}
	case "java", "kotlin", "scala":
		return jvm{}
	case "ruby":
		return ruby{}
	default:
		return generic{cmp.Or(language, filepath.Ext(name))}
	}
}

// Of returns the language of a file that has been read.
func Of(file *source.File) Language { return For(file.TypedName()) }

// Holds returns a test for the names of a language's files.
func Holds(l Language) func(name string) bool {
	return func(name string) bool { return For(name) == l }
}
