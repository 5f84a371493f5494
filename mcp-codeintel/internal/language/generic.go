package language

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/files"
	"omx/shared/outline"
)

// generic is what holds for most languages, and all that we know of some.
type generic struct{ family string }

func (g generic) Traits() Traits { return Traits{Family: g.family} }

func (generic) CanMean(file *source.File, offset int, s Symbol) bool {
	return !s.IsLocal() || s.Sees(file, offset)
}

func (generic) AreOne(_, _ Symbol) bool { return false }

func (g generic) Repeats(s, other index.Symbol) bool {
	return g.family == "elixir" && isLaterClause(s, other)
}

func (generic) IsCalledImplicitly(Symbol) bool { return false }

func (generic) IsInterface(Symbol) bool { return false }

func (generic) ChecksInterfaces(*source.File) bool { return false }

func (generic) Binding(*source.File, int) (Binding, bool) { return Binding{}, false }

func (generic) Result(Symbol) (int, bool) { return 0, false }

// Bases takes the capitalised words between a type's name and its body.
func (generic) Bases(class Symbol) []int {
	start := class.Offset + len(class.Name)
	_, end := class.File.LineSpan(class.Line - 1)
	const longestHead = 500
	head := class.File.Code()[start:min(start+longestHead, len(class.File.Text))]
	if brace := slices.Index(head, '{'); brace >= 0 {
		end = start + brace
	}
	return slices.DeleteFunc(outerNames(class.File, start, end), func(offset int) bool {
		return class.File.Text[offset] < 'A' || class.File.Text[offset] > 'Z'
	})
}

func (generic) Imports(*source.File) []Import { return nil }

func (generic) Locate(files.Tree, *source.File, string) []string { return nil }

func (generic) TestAt(_ *source.File, _ int, around outline.Definition) (string, bool) {
	return around.Name, strings.HasPrefix(strings.ToLower(around.Name), "test")
}

func (generic) TestCommands(string, []Test) []Command { return nil }

// isLaterClause is Repeats for the languages in which a name's definitions in one file are one symbol.
func isLaterClause(s, other index.Symbol) bool { return s.Path == other.Path && s.Line > other.Line }

// outerNames returns where the last word of each dotted name stands between two offsets, outside all brackets.
func outerNames(file *source.File, start, end int) (offsets []int) {
	code := file.Code()
	for i := start; i < end; i++ {
		if closing := file.Closing(i); closing >= 0 {
			i = closing
		} else if outline.IsWordByte(code[i]) {
			word, _ := file.WordAt(i)
			if next := file.Next(i + len(word)); next != '.' && next != '=' {
				offsets = append(offsets, i)
			}
			i += max(len(word), 1) - 1
		}
	}
	return offsets
}

// wordEnd returns the offset after the word at offset.
func wordEnd(file *source.File, offset int) int {
	word, start := file.WordAt(offset)
	return start + len(word)
}

// after returns where the code goes on after a token, if that token is next at offset.
func after(file *source.File, offset int, token string) (int, bool) {
	at := file.SkipBlanks(offset)
	code := file.Code()
	if len(code)-at < len(token) || string(code[at:at+len(token)]) != token {
		return 0, false
	}
	at += len(token)
	isLonger := at < len(code) && outline.IsWordByte(token[0]) && outline.IsWordByte(code[at])
	return at, !isLonger
}

// assigned returns where the value starts, if a plain = is next at offset.
func assigned(file *source.File, offset int) (int, bool) {
	at, ok := after(file, offset, "=")
	return at, ok && file.Next(at) != '=' && file.Next(at) != '>'
}

// afterParameters returns the offset after a function's list of parameters.
func afterParameters(function Symbol) (int, bool) {
	file := function.File
	const longestPrelude = 400 // type parameters, or "= async"
	for i := function.Offset; i < min(len(file.Text), function.Offset+longestPrelude); i++ {
		closing := file.Closing(i)
		if closing >= 0 && file.Code()[i] == '(' {
			return closing + 1, true
		}
		i = max(i, closing)
	}
	return 0, false
}

// relativeTo returns a file's path from the root of a tree, with slashes.
func relativeTo(tree files.Tree, file *source.File) string {
	name, _ := filepath.Rel(tree.Root, file.Path) // both are absolute
	return filepath.ToSlash(name)
}

// firstListed returns the absolute path of the first name that the tree has.
func firstListed(tree files.Tree, names ...string) []string {
	for _, name := range names {
		if _, ok := slices.BinarySearch(tree.Files, name); ok {
			return []string{filepath.Join(tree.Root, name)}
		}
	}
	return nil
}

// byProject groups tests by the nearest folder that has one of the manifests, and makes their paths start there.
func byProject(root string, tests []Test, manifests ...string) map[string][]Test {
	groups := map[string][]Test{}
	for _, test := range tests {
		dir := "."
		if holder, ok := workspace.Nearest(filepath.Join(root, path.Dir(test.Path)), root, manifests...); ok {
			relative, _ := filepath.Rel(root, holder) // both are absolute
			dir = filepath.ToSlash(relative)
		}
		test.Path = strings.TrimPrefix(test.Path, dir+"/")
		groups[dir] = append(groups[dir], test)
	}
	return groups
}

// distinct returns, in order and once each, what describe makes of the tests.
func distinct(tests []Test, describe func(Test) string) []string {
	words := make([]string, len(tests))
	for i, test := range tests {
		words[i] = describe(test)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// areFewAndNamed reports whether a command can pick the tests by their names.
func areFewAndNamed(tests []Test) bool {
	const maxNames = 12
	return len(tests) <= maxNames && !slices.ContainsFunc(tests, func(t Test) bool { return t.Name == "" })
}

func pathOf(t Test) string { return t.Path }

func nameOf(t Test) string { return t.Name }

func exists(dir string, names ...string) bool {
	_, found := workspace.Nearest(dir, dir, names...)
	return found
}
