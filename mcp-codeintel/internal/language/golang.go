package language

import (
	"bytes"
	"cmp"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/files"
	"omx/shared/outline"
	"omx/shared/project"
)

const goManifest = "go.mod"

type golang struct{ generic }

func (golang) Traits() Traits {
	const template = `\{\{[^}]*\.NAME\b`
	return Traits{
		Family: "go", Checkers: []check.Checker{check.GoVet()},
		Header: "package", TypeTakers: []string{"new", "make"},
		Inheritance: Hides, Calls: AnyUse, FollowsImports: true, HasReliableGrammar: true,
		Mentions: []Mention{
			{Pattern: `//go:linkname .*\bNAME\b`},
			{Pattern: `ByName\("NAME"\)|` + template, MembersOnly: true},
			{Extensions: []string{".tmpl", ".gotmpl", ".tpl", ".gohtml", ".html"}, Pattern: template, MembersOnly: true},
			{Extensions: []string{".s"}, Pattern: `·NAME\b`},
		},
	}
}

func (g golang) CanMean(file *source.File, offset int, s Symbol) bool {
	folder := filepath.Dir(s.File.Path)
	switch {
	case s.IsLocal() && !token.IsExported(s.Name): // a local struct's exported field can leave its function
		return s.Sees(file, offset)
	case filepath.Dir(file.Path) == folder:
		return true
	case !token.IsExported(s.Name):
		return false
	}
	imported := importName(folder) + `"`
	if bytes.Contains(file.Text, []byte(imported)) {
		return s.IsMember() || file.FollowsDot(offset) || bytes.Contains(file.Text, []byte(`. "`))
	}
	isSample := strings.Contains(filepath.ToSlash(file.Path), "/testdata/") // which the go command never builds
	return s.IsMember() && !isSample
}

// importName returns the end of the import path of the package in folder.
func importName(folder string) string {
	if module := moduleIn(folder); module != "" {
		return module
	}
	return filepath.Base(folder)
}

// moduleIn returns the path of the module whose go.mod is in folder, or "".
func moduleIn(folder string) string {
	manifest, _ := os.ReadFile(filepath.Join(folder, goManifest)) // most folders have none
	for line := range bytes.Lines(source.New(goManifest, manifest).Text) {
		if words := strings.Fields(string(line)); len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}

// AreOne recognises one package's versions of a symbol, for different builds.
func (golang) AreOne(a, b Symbol) bool {
	areListed := a.Kind != "" && b.Kind != ""
	return areListed && a.Container == b.Container &&
		filepath.Dir(a.File.Path) == filepath.Dir(b.File.Path) && packageOf(a.File) == packageOf(b.File)
}

func packageOf(file *source.File) string {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", file.Text, parser.PackageClauseOnly) // without one, the name is empty
	return tree.Name.Name
}

func (golang) IsCalledImplicitly(s Symbol) bool {
	return s.Kind == outline.Function && (s.Name == "init" || s.Name == "main")
}

func (golang) IsInterface(s Symbol) bool { return s.Kind == outline.Interface }

// ChecksInterfaces is true of the files that this system builds.
func (golang) ChecksInterfaces(file *source.File) bool {
	isBuilt, err := build.Default.MatchFile(filepath.Split(file.Path))
	return isBuilt && err == nil
}

func (golang) Binding(file *source.File, offset int) (Binding, bool) {
	end, others := wordEnd(file, offset), 0
	for { // a, b
		next, ok := after(file, end, ",")
		if !ok || !outline.IsWordByte(file.Next(next)) {
			break
		}
		end, others = wordEnd(file, file.SkipBlanks(next)), others+1
	}
	isFirst := file.Previous(offset) != ','
	at, isDeclared := after(file, end, ":=")
	if !isDeclared {
		at, isDeclared = assigned(file, end)
		isDeclared = isDeclared && (file.PreviousWord(offset) == "var" || isInGroup(file, offset))
	}
	if isDeclared {
		if collection, isLoop := after(file, at, "range"); isLoop && others == 0 {
			return Binding{Iterated, collection}, true
		}
		if isFirst {
			return Binding{Assigned, at}, true
		}
		return Binding{Kind: Opaque}, true
	}
	return Binding{Typed, end}, startsType(file, end) && !isGoKeyword(file.PreviousWord(offset))
}

// isInGroup reports whether offset is directly inside round brackets, as in "var (".
func isInGroup(file *source.File, offset int) bool {
	open := file.Enclosing(offset)
	return open >= 0 && file.Text[open] == '('
}

func isGoKeyword(word string) bool { return word != "var" && token.IsKeyword(word) }

// startsType reports whether a blank and a type follow a name on its line. In Go only a declaration looks so.
func startsType(file *source.File, end int) bool {
	code := file.Code()
	rest := bytes.TrimLeft(code[end:], " \t")
	if len(rest) < 2 || len(rest) == len(code)-end {
		return false
	}
	isPointer := rest[0] == '*' && rest[1] != ' ' && rest[1] != '='
	return isPointer || outline.IsWordByte(rest[0]) || rest[0] == '[' || rest[0] == '.'
}

func (g golang) Result(function Symbol) (int, bool) {
	file := function.File
	at, ok := afterParameters(function)
	if first, isList := after(file, at, "("); ok && isList {
		if named, isNamed := g.Binding(file, file.SkipBlanks(first)); isNamed {
			return named.At, true
		}
		return first, true
	}
	return at, ok && startsType(file, at)
}

// Bases returns the embedded fields: the lines of a type's body that hold nothing but a type.
func (golang) Bases(class Symbol) (offsets []int) {
	file := class.File
	for line := class.Line; line < class.EndLine-1; line++ {
		start, end := file.LineSpan(line)
		code, _, _ := bytes.Cut(file.Code()[start:end], []byte("`"))
		if fields := bytes.Fields(code); len(fields) == 1 && !bytes.ContainsAny(code, "({}") {
			offsets = append(offsets, outerNames(file, start, start+len(code))...)
		}
	}
	return offsets
}

func (golang) Imports(file *source.File) (imports []Import) {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", file.Text, parser.ImportsOnly) // what parses will do
	for _, spec := range tree.Imports {
		i := Import{Module: strings.Trim(spec.Path.Value, "\"`"), Start: int(spec.Pos()) - 1, End: int(spec.End()) - 1}
		switch {
		case spec.Name == nil:
			i.Local = usualPackageName(i.Module)
		case spec.Name.Name == ".":
			i.Local = AllNames
		default:
			i.Local = spec.Name.Name
		}
		imports = append(imports, i)
	}
	return imports
}

// usualPackageName makes "yaml" of example.com/go-yaml/v3 and of example.com/yaml.v3.
func usualPackageName(module string) string {
	name := path.Base(module)
	if strings.TrimRight(name, "0123456789") == "v" && strings.Count(module, "/") > 0 && name != "v1" {
		name = path.Base(path.Dir(module))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return strings.TrimSuffix(name, "-go")
}

// Locate knows the standard library too, whose interfaces many methods are called through.
func (golang) Locate(tree files.Tree, from *source.File, module string) (paths []string) {
	folder := filepath.Dir(from.Path)
	if module != "" {
		folder = cmp.Or(packageFolder(tree.Root, folder, module), standardPackage(module))
	}
	entries, _ := os.ReadDir(folder) // a dependency has none here
	isTest := strings.HasSuffix(from.Path, "_test.go")
	for _, entry := range entries {
		isVisible := (module == "" && isTest) || !strings.HasSuffix(entry.Name(), "_test.go")
		if isVisible && strings.HasSuffix(entry.Name(), ".go") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// standardPackage returns a package's folder beside the go command, or "".
func standardPackage(imported string) string {
	program, err := exec.LookPath("go")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil || strings.Contains(imported, ".") {
		return ""
	}
	return filepath.Join(filepath.Dir(program), "..", "src", imported)
}

// packageFolder finds an import in the module of the folder from, or in one around or beside that. It may return "".
func packageFolder(root, from, imported string) string {
	var folders []string
	for dir := from; project.Contains(root, dir); dir = filepath.Dir(dir) {
		beside, _ := filepath.Glob(filepath.Join(dir, "*", goManifest))
		folders = append(folders, dir)
		for _, manifest := range beside {
			folders = append(folders, filepath.Dir(manifest))
		}
		if dir == root {
			break
		}
	}
	if outer, ok := workspace.Nearest(root, "", goManifest); ok {
		folders = append(folders, outer)
	}
	best, longest := "", 0
	for _, folder := range folders {
		module := moduleIn(folder)
		if rest, ok := strings.CutPrefix(imported+"/", module+"/"); ok && len(module) > longest {
			best, longest = filepath.Join(folder, rest), len(module)
		}
	}
	return best
}

func (golang) TestAt(file *source.File, _ int, around outline.Definition) (string, bool) {
	if !strings.HasSuffix(file.Path, "_test.go") || around.Name == "TestMain" {
		return "", false
	}
	isTest := slices.ContainsFunc([]string{"Test", "Fuzz", "Example"}, func(prefix string) bool { return strings.HasPrefix(around.Name, prefix) })
	if around.Kind == outline.Method { // of a suite, which another function runs
		return "", isTest
	}
	return around.Name, isTest
}

func (golang) TestCommands(root string, tests []Test) (commands []Command) {
	for dir, tests := range byProject(root, tests, goManifest) {
		argv := append([]string{"go", "test"}, distinct(tests, func(t Test) string {
			return strings.TrimSuffix("./"+path.Dir(t.Path), "/.")
		})...)
		if areFewAndNamed(tests) {
			argv = append(argv, "-run", "^("+strings.Join(distinct(tests, nameOf), "|")+")$")
		}
		commands = append(commands, Command{dir, argv})
	}
	return commands
}
