package language

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/files"
	"omx/shared/outline"
)

type python struct{ generic }

func (python) Traits() Traits {
	return Traits{
		Family: "python", Checkers: []check.Checker{check.Pyright(), check.Mypy(), check.PythonSyntax()},
		Self: []string{"self", "cls"}, Super: []string{"super"}, TypeTakers: []string{"cast"},
		TypeWrappers: []string{
			"Optional", "Union", "Annotated", "ClassVar", "Final", "type", "Type", "Awaitable", "ContextManager", "AbstractContextManager",
		},
		Inheritance: Overrides, FollowsImports: true, HasFixtures: true, HasReliableGrammar: true,
		Mentions: []Mention{
			{Pattern: `['"][\w.]*\bOWNER[.:]NAME['"]`}, // mock.patch, and settings that name a class
			{Pattern: `\b(?:[gs]etattr|hasattr|delattr|patch\.object)\([^()'"]*,\s*['"]NAME['"]`},
			{Extensions: []string{".toml", ".cfg", ".ini", ".yaml", ".yml"}, Pattern: `\bOWNER[.:]NAME\b`},
			{Extensions: []string{".ipynb", ".pyx"}, Pattern: `(?:\.|\bimport [\w, ]*)\bNAME\b`},
		},
	}
}

func (python) CanMean(file *source.File, offset int, s Symbol) bool {
	_, isAssigned := assigned(file, wordEnd(file, offset))
	open := file.Enclosing(offset)
	isKeywordArgument := isAssigned && open >= 0 && !file.FollowsDot(offset)
	switch {
	case isKeywordArgument:
		return s.Kind == "" || s.Kind == outline.Property
	case s.IsLocal():
		return s.Sees(file, offset)
	case s.IsMember() && file.Path != s.File.Path:
		isDeclared := isAssigned || file.PreviousWord(offset) == "def" || file.Next(wordEnd(file, offset)) == ':'
		return isDeclared || file.FollowsDot(offset)
	default:
		return true
	}
}

// AreOne recognises overloads, a property's setter, and a stub beside its module.
func (python) AreOne(a, b Symbol) bool {
	stem := func(s Symbol) string { return strings.TrimSuffix(s.File.Path, "i") }
	return a.Kind != "" && b.Kind != "" && stem(a) == stem(b) && a.Container == b.Container
}

func (python) Repeats(s, other index.Symbol) bool { return isLaterClause(s, other) }

func (python) IsCalledImplicitly(s Symbol) bool {
	return strings.HasPrefix(s.Name, "__") && strings.HasSuffix(s.Name, "__")
}

func (python) IsInterface(s Symbol) bool {
	return s.Kind == outline.Class && strings.Contains(s.Signature[min(len(s.Signature), len("class ")+len(s.Name)):], "Protocol")
}

func (python) Binding(file *source.File, offset int) (Binding, bool) {
	end := wordEnd(file, offset)
	open := file.Enclosing(offset)
	switch file.PreviousWord(offset) {
	case "as":
		return withBinding(file, offset)
	case "for":
		if at, ok := after(file, end, "in"); ok {
			return Binding{Iterated, at}, true
		}
		return Binding{Kind: Opaque}, true
	case "lambda":
		return Binding{Kind: Untyped}, true
	}
	if at, ok := after(file, end, ":="); ok {
		return Binding{Assigned, at}, true
	}
	isParameter := open >= 0 && isParameterList(file, open) && strings.IndexByte("(,*", file.Previous(offset)) >= 0
	if !isParameter && (open >= 0 || !startsStatement(file, offset)) {
		return Binding{}, false
	}
	if at, ok := after(file, end, ":"); ok {
		return Binding{Typed, at}, true
	}
	if isParameter {
		return Binding{Kind: Untyped}, true
	}
	at, ok := assigned(file, end)
	return Binding{Assigned, at}, ok
}

// withBinding reads "with EXPRESSION as NAME". An import's "as" binds no variable.
func withBinding(file *source.File, offset int) (Binding, bool) {
	start, _ := file.LineSpan(file.LineOf(offset))
	line := file.Code()[start:offset]
	for _, keyword := range []string{"with ", "except "} {
		if i := bytes.Index(line, []byte(keyword)); i >= 0 && bytes.Count(line, []byte(" as ")) == 1 {
			return Binding{Assigned, start + i + len(keyword)}, true
		}
	}
	return Binding{Kind: Opaque}, file.Next(wordEnd(file, offset)) == ':'
}

func isParameterList(file *source.File, open int) bool {
	_, name := file.WordAt(open)
	return file.Text[open] == '(' && file.PreviousWord(name) == "def"
}

// startsStatement reports whether only blanks, or "self.", stand before offset on its line.
func startsStatement(file *source.File, offset int) bool {
	start, _ := file.LineSpan(file.LineOf(offset))
	before := bytes.TrimSpace(file.Code()[start:offset])
	return len(before) == 0 || string(before) == "self."
}

func (python) Result(function Symbol) (int, bool) {
	at, ok := afterParameters(function)
	if !ok {
		return 0, false
	}
	return after(function.File, at, "->")
}

func (python) Bases(class Symbol) []int {
	file := class.File
	open := file.SkipBlanks(class.Offset + len(class.Name))
	if file.Next(open) == '[' {
		open = file.SkipBlanks(file.Closing(open) + 1)
	}
	if file.Next(open) != '(' {
		return nil
	}
	return slices.DeleteFunc(outerNames(file, open+1, file.Closing(open)), func(offset int) bool { return file.Previous(offset) == '=' })
}

var pythonImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ \t]*(?:from\s+([\w.]+)\s+)?import\b[ \t]*(\([^)]*\)|(?:[^\\\n;]|\\\r?\n)*)`)
})

func (python) Imports(file *source.File) (imports []Import) {
	for _, keyword := range file.Uses("import") {
		start, _ := file.LineSpan(file.LineOf(keyword))
		match := pythonImport().FindSubmatch(file.Code()[start:])
		if match == nil {
			continue
		}
		for part := range strings.SplitSeq(strings.Trim(string(match[2]), "()"), ",") {
			words := strings.Fields(strings.ReplaceAll(part, `\`, " "))
			if len(words) == 0 {
				continue
			}
			i := Import{Local: words[len(words)-1], Name: words[0], Module: string(match[1]), Start: start, End: start + len(match[0])}
			if i.Module == "" {
				i.Module, i.Name = words[0], ""
			}
			if first, _, isDotted := strings.Cut(i.Local, "."); isDotted { // "import a.b" binds a
				i.Local, i.Module = first, first
			}
			imports = append(imports, i)
		}
	}
	return imports
}

// Locate looks for an absolute import from each folder above the file, and from the src beside it.
func (python) Locate(tree files.Tree, from *source.File, module string) []string {
	if module == "" {
		return nil
	}
	below := strings.TrimLeft(module, ".")
	dots := len(module) - len(below)
	in := func(dir string) []string {
		stem := path.Join(dir, strings.ReplaceAll(below, ".", "/"))
		return firstListed(tree, path.Join(stem, "__init__.py"), stem+".py", stem+".pyi")
	}
	dir := path.Dir(relativeTo(tree, from))
	if dots > 0 {
		return in(path.Join(dir, strings.Repeat("../", dots-1)))
	}
	for ; ; dir = path.Dir(dir) {
		isPackage := dir != "." && firstListed(tree, dir+"/__init__.py") != nil
		for _, start := range []string{dir, path.Join(dir, "src"), path.Join(dir, "lib")} {
			if found := in(start); found != nil && !isPackage {
				return found
			}
		}
		if dir == "." || strings.HasPrefix(dir, "..") {
			return nil
		}
	}
}

func (python) TestAt(file *source.File, _ int, around outline.Definition) (string, bool) {
	name := filepath.Base(file.Path)
	isTestFile := strings.HasPrefix(name, "test") || strings.HasSuffix(name, "_test.py")
	return outline.Qualify(around.Container, around.Name), isTestFile && strings.HasPrefix(around.Name, "test")
}

func (python) TestCommands(root string, tests []Test) (commands []Command) {
	for dir, tests := range byProject(root, tests, "pyproject.toml", "setup.py", "pytest.ini") {
		folder := filepath.Join(root, dir)
		runner, describe := "pytest", pathOf
		switch isFew := areFewAndNamed(tests); {
		case usesOnlyUnittest(folder, tests):
			runner = "unittest"
		case isFew:
			describe = func(t Test) string { return t.Path + "::" + strings.ReplaceAll(t.Name, ".", "::") }
		}
		argv := append([]string{child.SpellPython(folder, root), "-m", runner}, distinct(tests, describe)...)
		commands = append(commands, Command{dir, argv})
	}
	return commands
}

// usesOnlyUnittest reports whether nothing shows that the project has pytest, or that its tests need it.
func usesOnlyUnittest(folder string, tests []Test) bool {
	has := func(name, word string) bool {
		content, _ := os.ReadFile(filepath.Join(folder, name)) // it need not exist
		return bytes.Contains(content, []byte(word))
	}
	if exists(folder, "pytest.ini", "conftest.py") || has("pyproject.toml", "pytest") || has("setup.cfg", "pytest") {
		return false
	}
	return !slices.ContainsFunc(distinct(tests, pathOf), func(name string) bool { return has(name, "pytest") || !has(name, "unittest") })
}
