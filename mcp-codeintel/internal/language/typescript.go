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
	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/files"
	"omx/shared/jsondoc"
	"omx/shared/outline"
)

const npmManifest = "package.json"

// typeScript is JavaScript too.
type typeScript struct{ generic }

func (typeScript) Traits() Traits {
	return Traits{
		Family: "typescript", Checkers: []check.Checker{check.TypeScript()},
		Self: []string{"this"}, Super: []string{"super"}, FieldModifiers: fieldModifiers(),
		TypeWrappers: []string{"Promise", "Readonly", "Partial", "Required", "NonNullable", "Awaited", "Omit", "Pick", "InstanceType"},
		Inheritance:  Overrides, FollowsImports: true, SharesCalls: true, HasReliableGrammar: true,
		Mentions: []Mention{
			{Pattern: `\b(?:spyOn|spy|stub)\([^()'"]*,\s*['"]NAME['"]`},
			{Pattern: `[\w)]\[['"]NAME['"]\]`, MembersOnly: true},
			{Extensions: []string{".vue", ".svelte", ".astro"}, Pattern: `(?:^|[^\w$-])NAME(?:$|[^\w$-])`},
			{Extensions: []string{".html"}, Pattern: `\bon\w+="[^"]*\bNAME\(|\(\w+\)="[^"]*\bNAME\(|\{\{[^}]*\bNAME\b|\bimport [^;]*\bNAME\b[^;]*from`},
		},
	}
}

// CanMean lets the property of an object leave the function that makes the object.
func (typeScript) CanMean(file *source.File, offset int, s Symbol) bool {
	if !s.IsLocal() || s.Sees(file, offset) {
		return true
	}
	open := s.File.Enclosing(s.Offset)
	isInObject := open >= 0 && s.File.Text[open] == '{' && strings.IndexByte("{,;", s.File.Previous(s.Offset)) >= 0
	return isInObject || isParameterProperty(s.File.PreviousWord(s.Offset))
}

func fieldModifiers() []string { return []string{"private", "protected", "public", "readonly"} }

func isParameterProperty(word string) bool { return slices.Contains(fieldModifiers(), word) }

// AreOne recognises overloads, and a getter with its setter.
func (typeScript) AreOne(a, b Symbol) bool {
	areListed := a.Kind != "" && a.Kind == b.Kind && a.File.Path == b.File.Path && a.Container == b.Container
	return areListed && (a.Container != "" || a.File.Enclosing(a.Offset) == a.File.Enclosing(b.Offset))
}

func (typeScript) Repeats(s, other index.Symbol) bool { return isLaterClause(s, other) }

func (typeScript) IsCalledImplicitly(s Symbol) bool {
	return s.Kind == outline.Method && slices.Contains([]string{"constructor", "toString", "toJSON", "valueOf", "then"}, s.Name)
}

func (typeScript) IsInterface(s Symbol) bool {
	return s.Kind == outline.Interface || s.Kind == outline.Type
}

func (typeScript) Binding(file *source.File, offset int) (Binding, bool) {
	end := wordEnd(file, offset)
	if next := file.Next(end); next == '?' || next == '!' {
		end = file.SkipBlanks(end) + 1
	}
	if _, isArrow := after(file, end, "=>"); isArrow && file.Previous(offset) != ':' {
		return Binding{Kind: Opaque}, true
	}
	isVariable := isDeclarer(file.PreviousWord(offset))
	open := file.Enclosing(offset)
	isListed := strings.IndexByte("({[,.", file.Previous(offset)) >= 0 || isParameterProperty(file.PreviousWord(offset))
	if !isVariable && isListed && isPattern(file, open) {
		return Binding{Kind: Opaque}, file.Next(end) != ':'
	}
	isParameter := !isVariable && isListed && isParameters(file, open)
	isField := !isVariable && !isParameter && isTypeBody(file, open)
	if at, ok := after(file, end, ":"); ok {
		return Binding{Typed, at}, isVariable || isParameter || isField
	}
	if at, ok := after(file, end, "of"); ok {
		return Binding{Iterated, at}, isVariable
	}
	if at, ok := assigned(file, end); ok {
		return Binding{Assigned, at}, isVariable || isParameter || isField || file.FollowsDot(offset)
	}
	return Binding{Kind: Opaque}, isVariable || isParameter
}

func isDeclarer(word string) bool { return word == "const" || word == "let" || word == "var" }

// isPattern reports whether the bracket at open takes a value apart into variables.
func isPattern(file *source.File, open int) bool {
	if open < 0 || file.Text[open] == '(' {
		return false
	}
	isArgument := file.Previous(open) == '(' || file.Previous(open) == ','
	return isDeclarer(file.PreviousWord(open)) || (isArgument && isParameters(file, file.Enclosing(open)))
}

// isParameters tells a function's parameters from a call's arguments by what follows them.
func isParameters(file *source.File, open int) bool {
	closing := file.Closing(open)
	if closing < 0 || file.Text[open] != '(' || slices.Contains([]string{"if", "for", "while", "switch"}, file.PreviousWord(open)) {
		return false
	}
	rest := file.Code()[closing+1:]
	_, isArrow := after(file, closing+1, "=>")
	return isArrow || file.Next(closing+1) == '{' || bytes.HasPrefix(rest, []byte(":"))
}

// isTypeBody reports whether the brace at open starts a class, an interface or a type.
func isTypeBody(file *source.File, open int) bool {
	if open < 0 || file.Text[open] != '{' {
		return false
	}
	// A head may run over several lines, of which only the first is not indented or a closing bracket.
	line := file.LineOf(open)
	for line > 0 && strings.HasPrefix(strings.TrimSpace(file.Lines(line, line)), ">") {
		start, _ := file.LineSpan(line)
		line = min(line-1, file.LineOf(max(file.Opening(file.SkipBlanks(start)), 0)))
	}
	start, _ := file.LineSpan(line)
	return slices.ContainsFunc(bytes.Fields(file.Code()[start:open]), func(word []byte) bool {
		return slices.Contains([]string{"class", "interface", "type", "extends", "implements"}, string(word))
	}) && file.Previous(open) != ')'
}

func (typeScript) Result(function Symbol) (int, bool) {
	at, ok := afterParameters(function)
	if !ok {
		return 0, false
	}
	return after(function.File, at, ":")
}

func (typeScript) Bases(class Symbol) []int {
	file := class.File
	start := class.Offset + len(class.Name)
	end := start
	for end < len(file.Text) && file.Code()[end] != '{' && file.Code()[end] != ';' && file.LineOf(end) < class.EndLine {
		end = max(end, file.Closing(end)) + 1
	}
	return slices.DeleteFunc(outerNames(file, start, end), func(offset int) bool {
		word, _ := file.WordAt(offset)
		return word == "extends" || word == "implements" || word == "class"
	})
}

// The forms of import and export. Each starts at its keyword.
var scriptImports = sync.OnceValue(func() (forms struct{ module, require, list, whole *regexp.Regexp }) {
	const from = `\s*(['"][^'"\n]*['"])`
	forms.module = regexp.MustCompile(`^(?:import|export)\s*(?:type\s+)?([\w$\s,*]*?)(\{[^}]*\})?\s*from` + from)
	forms.require = regexp.MustCompile(`^(?:const|let|var)\s+([\w$]+)?(\{[^}]*\})?\s*=\s*(?:require|await\s+import)\(` + from + `\s*\)`)
	forms.list = regexp.MustCompile(`^(?:export\s*(?:type\s*)?|exports\s*=\s*)(\{[^{}()]*\})`)
	forms.whole = regexp.MustCompile(`^(?:export\s+default\s+(?:async\s+)?(?:function\s+|class\s+)?|export\s*=\s*|exports\s*=\s*)([\w$]+)`)
	return forms
})

// DefaultExport is the name under which a module gives what it exports as a whole.
const DefaultExport = "default"

func (typeScript) Imports(file *source.File) (imports []Import) {
	keywords := []string{"import", "export", "exports"}
	if bytes.Contains(file.Text, []byte("require(")) || bytes.Contains(file.Text, []byte("await import(")) {
		keywords = append(keywords, "const", "let", "var")
	}
	for _, keyword := range keywords {
		for _, start := range file.Uses(keyword) {
			imports = append(imports, scriptStatement(file, start)...)
		}
	}
	return imports
}

func scriptStatement(file *source.File, start int) (imports []Import) {
	const longestStatement = 8000
	forms, code := scriptImports(), file.Code()[start:min(len(file.Text), start+longestStatement)]
	match := forms.module.FindSubmatchIndex(code)
	isRequire := match == nil
	if isRequire {
		match = forms.require.FindSubmatchIndex(code)
	}
	if match == nil {
		if list := forms.list.FindSubmatch(code); list != nil {
			return namedImports(string(list[1]), Import{Start: start, End: start + len(list[0])}, true)
		}
		if whole := forms.whole.FindSubmatch(code); whole != nil {
			return []Import{{Local: DefaultExport, Name: string(whole[1]), Start: start, End: start + len(whole[0])}}
		}
		return nil
	}
	group := func(i int) string { return string(code[max(match[2*i], 0):max(match[2*i+1], 0)]) }
	statement := Import{Module: string(file.Text[start+match[6]+1 : start+match[7]-1]), Start: start, End: start + match[1]}
	for part := range strings.SplitSeq(group(1), ",") {
		words := strings.Fields(part)
		if len(words) == 0 {
			continue
		}
		i := statement
		i.Local = words[len(words)-1]
		if len(words) == 1 && i.Local != AllNames && !isRequire {
			i.Name = DefaultExport
		}
		imports = append(imports, i)
	}
	return append(imports, namedImports(group(2), statement, false)...)
}

// namedImports reads "{ a, b as c, d: e }". In an object that is exported, the outer name comes before the colon.
func namedImports(list string, statement Import, isExport bool) (imports []Import) {
	for part := range strings.SplitSeq(strings.Trim(list, "{}"), ",") {
		words := strings.Fields(strings.ReplaceAll(part, ":", " "))
		if len(words) > 1 && words[0] == "type" && words[1] != "as" {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		statement.Name, statement.Local = words[0], words[len(words)-1]
		if isExport && strings.Contains(part, ":") {
			statement.Name, statement.Local = statement.Local, statement.Name
		}
		imports = append(imports, statement)
	}
	return imports
}

func (typeScript) Locate(tree files.Tree, from *source.File, module string) []string {
	dir := path.Dir(relativeTo(tree, from))
	if strings.HasPrefix(module, ".") {
		return scriptAt(tree, path.Join(dir, module))
	}
	if module == "" {
		return nil
	}
	for _, stem := range slices.Concat(aliasTargets(tree.Root, filepath.Dir(from.Path), module), packageTargets(tree, from, module)) {
		if found := scriptAt(tree, stem); found != nil {
			return found
		}
	}
	return nil
}

func scriptAt(tree files.Tree, stem string) []string {
	names := []string{stem}
	if extension := path.Ext(stem); strings.Contains(extension, "js") { // which is how TypeScript names its own files
		stem = strings.TrimSuffix(stem, extension)
	}
	for _, start := range []string{stem, path.Join(stem, "index")} {
		for _, extension := range []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts"} {
			names = append(names, start+extension)
		}
	}
	return firstListed(tree, names...)
}

// aliasTargets applies the paths and baseUrl of each tsconfig.json above a folder, and of one that it extends.
func aliasTargets(root, dir, module string) (stems []string) {
	const name, maxConfigs = "tsconfig.json", 8
	holder, found := workspace.Nearest(dir, root, name)
	configPath := filepath.Join(holder, name)
	for i := 0; found && i < maxConfigs; i++ {
		var config struct {
			Extends any `json:"extends"` // a path, or a list of them
			Options struct {
				BaseURL string              `json:"baseUrl"`
				Paths   map[string][]string `json:"paths"`
			} `json:"compilerOptions"`
		}
		content, _ := os.ReadFile(configPath)
		_ = jsondoc.UnmarshalJSONC(content, &config) // a broken one has no aliases
		base, _ := filepath.Rel(root, filepath.Join(filepath.Dir(configPath), config.Options.BaseURL))
		for pattern, targets := range config.Options.Paths {
			prefix, hasStar := strings.CutSuffix(pattern, "*")
			rest, matches := strings.CutPrefix(module, prefix)
			if !matches || (!hasStar && rest != "") {
				continue
			}
			for _, target := range targets {
				stems = append(stems, path.Join(filepath.ToSlash(base), strings.Replace(target, "*", rest, 1)))
			}
		}
		if config.Options.BaseURL != "" {
			stems = append(stems, path.Join(filepath.ToSlash(base), module))
		}
		extended, _ := config.Extends.(string)
		found = strings.HasPrefix(extended, ".")
		configPath = filepath.Join(filepath.Dir(configPath), strings.TrimSuffix(extended, ".json")+".json")
	}
	return stems
}

// packageTargets finds the source of a package of this repository: the file's own, or one in a usual place.
func packageTargets(tree files.Tree, from *source.File, module string) (stems []string) {
	manifests, _ := filepath.Glob(filepath.Join(tree.Root, "packages", "*", npmManifest))
	if own, ok := workspace.Nearest(filepath.Dir(from.Path), tree.Root, npmManifest); ok {
		manifests = append(manifests, filepath.Join(own, npmManifest))
	}
	for _, manifest := range manifests {
		if rest, ok := strings.CutPrefix(module+"/", readManifest(manifest).Name+"/"); ok {
			dir, _ := filepath.Rel(tree.Root, filepath.Dir(manifest)) // both are absolute
			stems = append(stems, path.Join(filepath.ToSlash(dir), "src", rest), path.Join(filepath.ToSlash(dir), rest))
		}
	}
	return stems
}

type packageManifest struct {
	Name    string            `json:"name"`
	Scripts map[string]string `json:"scripts"`
	Tools   map[string]string `json:"devDependencies"`
}

func readManifest(path string) (manifest packageManifest) {
	content, _ := os.ReadFile(path)
	_ = jsondoc.UnmarshalJSONC(content, &manifest) // a broken one says nothing
	return manifest
}

// TestAt looks outwards for a call of it() or test(). Anything else in a test file may serve all its tests.
func (typeScript) TestAt(file *source.File, offset int, around outline.Definition) (string, bool) {
	name := filepath.Base(file.Path)
	isTestFile := strings.Contains(name, ".test.") || strings.Contains(name, ".spec.") ||
		slices.Contains([]string{"test", "tests", "__tests__"}, filepath.Base(filepath.Dir(file.Path)))
	if !isTestFile {
		return "", false
	}
	for open := file.Enclosing(offset); open >= 0; open = file.Enclosing(open) {
		start, _ := file.LineSpan(file.LineOf(open))
		callee, _ := file.WordAt(file.SkipBlanks(start))
		quote := file.SkipBlanks(open + 1)
		if (callee == "it" || callee == "test") && file.Text[open] == '(' && strings.IndexByte("'\"`", file.Next(quote)) >= 0 {
			title, _, _ := bytes.Cut(file.Text[quote+1:], file.Text[quote:quote+1])
			return string(title), true
		}
	}
	hasTests := len(file.Uses("it"))+len(file.Uses("test")) > 0
	return "", hasTests && around.Name == ""
}

func (typeScript) TestCommands(root string, tests []Test) (commands []Command) {
	for dir, tests := range byProject(root, tests, npmManifest) {
		own, top := readManifest(filepath.Join(root, dir, npmManifest)), readManifest(filepath.Join(root, npmManifest))
		commands = append(commands, Command{dir, append(scriptRunner(own, top), distinct(tests, pathOf)...)})
	}
	return commands
}

// scriptRunner goes by what the test script runs, and then by what is installed.
func scriptRunner(manifests ...packageManifest) []string {
	runners := [][]string{{"npx", "vitest", "run"}, {"npx", "jest"}, {"npx", "mocha"}, {"npx", "ava"}}
	for _, manifest := range manifests {
		words := strings.Fields(manifest.Scripts["test"])
		for _, runner := range runners {
			if slices.Contains(words, runner[1]) {
				return runner
			}
		}
		if len(words) > 1 && words[1] == "test" && (words[0] == "bun" || words[0] == "deno") {
			return words[:2]
		}
		for _, runner := range runners {
			if manifest.Tools[runner[1]] != "" {
				return runner
			}
		}
	}
	return []string{"node", "--test"}
}
