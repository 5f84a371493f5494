package outline

import (
	"path/filepath"
	"strings"
)

// language is what the masker and the scanner need to know about one language.
type language struct {
	name string
	lexical

	modifiers []string // words that may stand before a definition
	keywords  []keyword
	// match recognises the definitions that no keyword announces.
	match func(c cursor, at place) found

	indented     bool     // indentation, not braces, delimits a body
	continuers   []string // words that carry on a definition at its own indentation
	nests        bool     // a function's body may hold further definitions
	preprocessed bool     // has #if and #define
	dottedNames  bool     // a definition may be named through its container, as in "a.b"
}

// lexical describes comments and strings.
type lexical struct {
	lineComment   string
	blockComments bool // has /* */
	nestComments  bool
	quotes        string // each of these bytes opens a string
	multiline     string // the quotes whose strings may span lines
	raw           string // the quotes whose strings have no escapes
	triples       bool   // three quotes open a long string
	rawTriples    bool   // which has no escapes
	interpolation string // opens code inside a string that is not single-quoted
	regexps       bool
	heredoc       string
}

type keyword struct {
	word string
	kind Kind
}

func languageOf(fileName string) *language {
	switch strings.ToLower(filepath.Ext(fileName)) {
	case ".go":
		return golang()
	case ".ts", ".mts", ".cts":
		return script("typescript")
	case ".tsx":
		return script("tsx")
	case ".js", ".jsx", ".mjs", ".cjs":
		return script("javascript")
	case ".py", ".pyi", ".pyw":
		return python()
	case ".rs":
		return rust()
	case ".java":
		return java()
	case ".c":
		return cFamily("c")
	case ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".ipp", ".cu":
		return cFamily("cpp")
	case ".rb", ".rake", ".gemspec":
		return ruby()
	case ".php":
		return php()
	case ".kt", ".kts":
		return kotlin()
	case ".cs":
		return csharp()
	case ".swift":
		return swift()
	case ".scala", ".sc", ".sbt":
		return scala()
	case ".lua":
		return lua()
	case ".sh", ".bash", ".zsh", ".ksh":
		return shell()
	case ".ex", ".exs":
		return elixir()
	}
	if name := filepath.Base(fileName); name == "Rakefile" || name == "Gemfile" {
		return ruby()
	}
	return nil
}

func golang() *language {
	return &language{
		name:    "go",
		lexical: lexical{lineComment: "//", blockComments: true, quotes: "\"'`", multiline: "`", raw: "`"},
		match:   matchGo,
	}
}

func script(name string) *language {
	return &language{
		name: name,
		lexical: lexical{
			lineComment: "//", blockComments: true, quotes: "\"'`", multiline: "`", interpolation: "${", regexps: true,
		},
		modifiers: []string{
			"export", "default", "declare", "async", "abstract", "static", "public", "private", "protected",
			"readonly", "override", "accessor", "get", "set",
		},
		keywords: []keyword{
			{"function", Function}, {"class", Class}, {"interface", Interface}, {"enum", Enum}, {"type", Type},
			{"namespace", Module}, {"module", Module}, {"const", Variable}, {"let", Variable}, {"var", Variable},
		},
		match: matchScript,
		nests: true,
	}
}

func python() *language {
	return &language{
		name:      "python",
		lexical:   lexical{lineComment: "#", quotes: `"'`, triples: true},
		modifiers: []string{"async"},
		keywords:  []keyword{{"def", Function}, {"class", Class}, {"type", Type}},
		match:     matchPython,
		indented:  true,
		nests:     true,
	}
}

func rust() *language {
	return &language{
		name:      "rust",
		lexical:   lexical{lineComment: "//", blockComments: true, nestComments: true, quotes: `"'`, multiline: `"`},
		modifiers: []string{"pub", "async", "unsafe", "extern", "default"},
		keywords: []keyword{
			{"fn", Function}, {"struct", Struct}, {"union", Struct}, {"enum", Enum}, {"trait", Trait}, {"type", Type},
			{"mod", Module}, {"const", Variable}, {"static", Variable},
		},
		match:      matchRust,
		continuers: []string{"where"},
		nests:      true,
	}
}

func java() *language {
	return &language{
		name:    "java",
		lexical: lexical{lineComment: "//", blockComments: true, quotes: `"'`, triples: true},
		modifiers: []string{
			"public", "private", "protected", "static", "final", "abstract", "sealed", "non-sealed", "default",
			"synchronized", "native", "strictfp", "transient", "volatile",
		},
		keywords: []keyword{{"class", Class}, {"record", Class}, {"interface", Interface}, {"enum", Enum}},
		match:    matchTyped,
	}
}

func cFamily(name string) *language {
	return &language{
		name:         name,
		lexical:      lexical{lineComment: "//", blockComments: true, quotes: `"'`},
		modifiers:    []string{"static", "inline", "virtual", "explicit", "constexpr", "export"},
		match:        matchC,
		preprocessed: true,
	}
}

func csharp() *language {
	return &language{
		name:    "csharp",
		lexical: lexical{lineComment: "//", blockComments: true, quotes: `"'`, triples: true, rawTriples: true},
		modifiers: []string{
			"public", "private", "protected", "internal", "static", "abstract", "sealed", "partial", "readonly",
			"virtual", "override", "async", "unsafe", "extern", "new", "const", "event", "required", "ref", "file",
			"volatile", "delegate",
		},
		keywords: []keyword{
			{"class", Class}, {"record", Class}, {"struct", Struct}, {"interface", Interface}, {"enum", Enum},
			{"namespace", Module},
		},
		match:        matchTyped,
		preprocessed: true,
	}
}

func ruby() *language {
	return &language{
		name:        "ruby",
		lexical:     lexical{lineComment: "#", quotes: "\"'`", interpolation: "#{", regexps: true, heredoc: "<<"},
		modifiers:   []string{"private", "protected", "public", "module_function", "private_class_method"},
		keywords:    []keyword{{"def", Function}, {"class", Class}, {"module", Module}},
		match:       matchRuby,
		indented:    true,
		continuers:  []string{"end", "rescue", "ensure", "else"},
		nests:       true,
		dottedNames: true,
	}
}

func php() *language {
	return &language{
		name:      "php",
		lexical:   lexical{lineComment: "//", blockComments: true, quotes: `"'`, multiline: `"'`, heredoc: "<<<"},
		modifiers: []string{"public", "private", "protected", "static", "final", "abstract", "readonly", "var"},
		keywords: []keyword{
			{"function", Function}, {"class", Class}, {"interface", Interface}, {"trait", Trait}, {"enum", Enum},
			{"const", Variable}, {"case", Property},
		},
		match: matchPHP,
	}
}

func kotlin() *language {
	return &language{
		name: "kotlin",
		lexical: lexical{
			lineComment: "//", blockComments: true, nestComments: true, quotes: `"'`, triples: true, rawTriples: true,
			interpolation: "${",
		},
		modifiers: []string{
			"public", "private", "protected", "internal", "open", "abstract", "final", "sealed", "data", "inner", "value",
			"annotation", "override", "suspend", "inline", "operator", "infix", "tailrec", "external", "const",
			"lateinit", "expect", "actual", "companion",
		},
		keywords: []keyword{
			{"fun", Function}, {"class", Class}, {"object", Class}, {"interface", Interface}, {"enum", Enum},
			{"typealias", Type}, {"val", Variable}, {"var", Variable},
		},
		match:       matchKotlin,
		nests:       true,
		dottedNames: true,
	}
}

func swift() *language {
	return &language{
		name: "swift",
		lexical: lexical{
			lineComment: "//", blockComments: true, nestComments: true, quotes: `"`, triples: true, interpolation: `\(`,
		},
		modifiers: []string{
			"public", "private", "fileprivate", "internal", "package", "open", "static", "final", "override", "mutating",
			"nonmutating", "convenience", "required", "lazy", "weak", "unowned", "indirect", "nonisolated", "dynamic", "optional",
		},
		keywords: []keyword{
			{"func", Function}, {"class", Class}, {"actor", Class}, {"struct", Struct}, {"protocol", Interface},
			{"enum", Enum}, {"extension", Impl}, {"typealias", Type}, {"associatedtype", Type}, {"let", Variable},
			{"var", Variable}, {"case", Property},
		},
		match:       matchSwift,
		nests:       true,
		dottedNames: true,
	}
}

func scala() *language {
	return &language{
		name: "scala",
		lexical: lexical{
			lineComment: "//", blockComments: true, nestComments: true, quotes: `"'`, triples: true, rawTriples: true,
			interpolation: "${",
		},
		modifiers: []string{
			"private", "protected", "final", "sealed", "abstract", "implicit", "override", "lazy", "case", "inline",
			"opaque", "open", "transparent", "package",
		},
		keywords: []keyword{
			{"def", Function}, {"class", Class}, {"object", Class}, {"trait", Trait}, {"enum", Enum}, {"type", Type},
			{"val", Variable}, {"var", Variable},
		},
		indented:   true,
		continuers: []string{"end"},
		nests:      true,
	}
}

func lua() *language {
	return &language{
		name:        "lua",
		lexical:     lexical{lineComment: "--", quotes: `"'`},
		modifiers:   []string{"local"},
		keywords:    []keyword{{"function", Function}},
		match:       matchLua,
		indented:    true,
		continuers:  []string{"end"},
		nests:       true,
		dottedNames: true,
	}
}

func shell() *language {
	return &language{
		name:      "shell",
		lexical:   lexical{lineComment: "#", quotes: `"'`, multiline: `"'`, raw: "'", interpolation: "$(", heredoc: "<<"},
		modifiers: []string{"export", "readonly"},
		match:     matchShell,
		nests:     true,
	}
}

func elixir() *language {
	return &language{
		name:    "elixir",
		lexical: lexical{lineComment: "#", quotes: `"'`, triples: true, interpolation: "#{"},
		keywords: []keyword{
			{"def", Function}, {"defp", Function}, {"defmacro", Function}, {"defmacrop", Function},
			{"defguard", Function}, {"defguardp", Function}, {"defdelegate", Function}, {"defmodule", Module},
			{"defprotocol", Interface}, {"defimpl", Impl},
		},
		indented:    true,
		continuers:  []string{"end", "rescue", "catch", "after", "else"},
		dottedNames: true,
	}
}
