package baseline

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"omx/shared/textfile"
)

// wholeFile stands for a test's name where a mark skips no test in particular.
const wholeFile = "the whole file"

// otherTests stands for the tests that a mark such as "it.only" leaves out.
const otherTests = "all but the focused tests"

// syntax is how one language declares tests and skips them. Each pattern is matched
// against a line without its indentation. An empty one matches nothing.
type syntax struct {
	extensions []string
	hints      []string // each line that matches a pattern below holds one of these
	test       string   // declares a test; the first group that matched is its name
	mark       string   // makes the next function a test
	function   string   // declares a function; its name is the first group
	skipNext   string   // skips the next test, or the one on its own line
	skipThis   string   // skips the test that it stands in
	skipFile   string
	focus      string
}

const quoted = `(?:"([^"]+)"|'([^']+)'|` + "`([^`]+)`)"

var syntaxes = []syntax{
	{
		extensions: []string{".go"}, hints: []string{"func ", ".Skip", "//go:build"},
		test:     `^func (?:\([^)]*\) )?((?:Test|Fuzz|Example)\w*)\(`,
		skipThis: `\.Skip(?:f|Now)?\(`, skipFile: `^//go:build `,
	},
	{
		extensions: []string{".py"}, hints: []string{"def test", "kip", "xfail", "expectedFailure", "__test__"},
		test:     `^(?:async )?def (test\w*)\(`,
		skipNext: `^@.*\b(?:skip\w*|xfail|expectedFailure)\b`,
		skipThis: `\b(?:pytest\.(?:skip|xfail|importorskip)|skipTest)\(|\braise .*SkipTest`,
		skipFile: `^pytestmark\b.*\b(?:skip|xfail)|^__test__ *= *False`,
	},
	{
		extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
		hints:      []string{"it(", "it.", "test(", "test.", "describe", "suite", "skip", "todo"},
		test:       `^(?:await )?(?:t\.|Deno\.)?[xf]?(?:it|test|describe|suite)(?:\.\w+)*\( *` + quoted,
		skipNext:   `^x(?:it|test|describe)\b|^(?:it|test|describe|suite)(?:\.\w+)*\.(?:skip|skipIf|todo|fixme|failing|fails)\b|\{ *(?:skip|todo) *:`,
		skipThis:   `\b(?:this|t|ctx|context)\.skip\(`,
		focus:      `^f(?:it|describe)\(|^(?:it|test|describe|suite)\.only\b`,
	},
	{
		extensions: []string{".rs"}, hints: []string{"#[", "fn "},
		mark: `^#\[(?:\w+::)?(?:test|rstest)\b`, function: `\bfn (\w+)`, skipNext: `#\[(?:cfg_attr\(.*, *)?ignore\b`,
	},
	{
		extensions: []string{".java", ".kt", ".cs", ".swift"}, hints: []string{"@", "[", "("},
		test:     `^func (test\w*)\(`,
		mark:     `^@(?:Parameterized)?Test\b|^\[(?:Fact|Theory|Test|TestMethod|TestCase)\b`,
		function: "\\b(?:void|fun|func|Task) +(\\w+|`[^`]+`) *\\(",
		skipNext: `@(?:Disabled|Ignore)|^\[Ignore\b|\bSkip *= *"|\.disabled\(`,
		skipThis: `\bassume(?:True|False|That)\(|\bXCTSkip|\bAssert\.(?:Ignore|Inconclusive)\(`,
	},
	{
		extensions: []string{".rb"}, hints: []string{"test", "it ", "it(", "specify", "describe", "context", "skip", "pending"},
		test:     `^def (test_\w+)|^[xf]?(?:it|test|specify|describe|context)[ (]` + quoted,
		skipNext: `^x(?:it|specify|describe|context)\b|, *:?skip\b`, skipThis: `^(?:skip|pending)\b`, focus: `^f(?:it|describe|context)\b`,
	},
	{
		extensions: []string{".c", ".cc", ".cpp", ".cxx"}, hints: []string{"TEST"},
		test:     `^TEST(?:_[FP])?\(\w+, *(?:DISABLED_)?(\w+)\)|^TEST_CASE\(` + quoted,
		skipNext: `^TEST.*\bDISABLED_`, skipThis: `\bGTEST_SKIP\(`,
	},
	{
		extensions: []string{".php"}, hints: []string{"function test", "markTest"},
		test: `\bfunction (test\w*)\(`, skipThis: `\bmarkTest(?:Skipped|Incomplete)\(`,
	},
	{
		extensions: []string{".sh", ".bats"}, hints: []string{"test", "skip"},
		test: `^@test ` + quoted + `|^(test_\w+) *\(\)`, skipThis: `^skip\b`,
	},
}

// pattern is compiled when it is first used.
type pattern func() *regexp.Regexp

func compile(source string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(cmp.Or(source, `[^\s\S]`)) })
}

func (p pattern) matches(line string) bool { return p().MatchString(line) }

func (p pattern) nameIn(line string) string {
	if groups := p().FindStringSubmatch(line); groups != nil {
		return cmp.Or(groups[1:]...)
	}
	return ""
}

// finder is a syntax with its patterns compiled.
type finder struct {
	hints                                                     []string
	test, mark, function, skipNext, skipThis, skipFile, focus pattern
}

var finders = sync.OnceValue(func() map[string]finder {
	byExtension := make(map[string]finder)
	for _, s := range syntaxes {
		compiled := finder{
			s.hints, compile(s.test), compile(s.mark), compile(s.function),
			compile(s.skipNext), compile(s.skipThis), compile(s.skipFile), compile(s.focus),
		}
		for _, extension := range s.extensions {
			byExtension[extension] = compiled
		}
	}
	return byExtension
})

// findTests returns the tests of a file, and the marks that skip them.
func findTests(name string, content []byte) (file File) {
	f, known := finders()[path.Ext(name)]
	if !known {
		return file
	}
	current := wholeFile
	marked, skipsNext, inComment := false, false, false
	for line := range strings.Lines(string(textfile.Decode(content))) {
		line = strings.TrimSpace(line)
		if inComment || strings.HasPrefix(line, "/*") {
			inComment = !strings.Contains(line, "*/")
			continue
		}
		if !slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(line, hint) }) {
			continue
		}
		if f.skipFile.matches(line) {
			file.Skips = append(file.Skips, wholeFile+" ("+line+")")
		}
		if strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") {
			continue
		}
		marked = marked || f.mark.matches(line)
		skipsNext = skipsNext || f.skipNext.matches(line)
		test := f.test.nameIn(line)
		if test == "" && marked {
			test = f.function.nameIn(line)
		}
		if test != "" {
			file.Tests = append(file.Tests, test)
			if skipsNext {
				file.Skips = append(file.Skips, test)
			}
			current, marked, skipsNext = test, false, false
		}
		if f.skipThis.matches(line) {
			file.Skips = append(file.Skips, current)
		}
		if f.focus.matches(line) {
			file.Skips = append(file.Skips, otherTests)
		}
	}
	return file
}
