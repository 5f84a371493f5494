//go:build cgo

package symbols

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
	"omx/shared/testenv"
	"omx/shared/textfile"
)

func render(list List) string {
	var text strings.Builder
	for _, d := range list.Definitions {
		fmt.Fprintf(&text, "%d-%d %s %s | %s\n", d.Line, d.EndLine, d.Kind, outline.Qualify(d.Container, d.Name), d.Signature)
	}
	return text.String()
}

// Each file in testdata is source code, a line of dashes, and its symbols.
func TestGrammars(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		code, want, _ := strings.Cut(string(read(t, path).Text), "----\n")
		for _, text := range []string{code, textfile.BOM + strings.ReplaceAll(code, "\n", "\r\n")} {
			list := Of(source.New(strings.TrimSuffix(path, ".txt"), []byte(text)))
			if got := render(list); got != want || !list.Exact || list.Backend != TreeSitter {
				t.Errorf("%s, exact: %v: got\n%swant\n%s", path, list.Exact, got, want)
			}
		}
	}
}

// pythonScript prints the functions and classes that ast sees in the standard
// library's files that match a glob.
const pythonScript = `import ast, pathlib, sys
for path in sorted(pathlib.Path(ast.__file__).parent.glob(sys.argv[1])):
    if "site-packages" in path.parts: continue
    try: tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError): continue
    for n in ast.walk(tree):
        if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            print(f"{path}\t{n.name} {n.lineno}-{n.end_lineno}")
`

func pythonLibrary(t testing.TB, glob string) map[string][]string {
	output, err := exec.Command(testenv.Require(t, "python3"), "-I", "-c", pythonScript, glob).Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("listing Python's library: %v", err)
	}
	byFile := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		path, definition, _ := strings.Cut(strings.TrimSpace(line), "\t")
		byFile[path] = append(byFile[path], definition)
	}
	return byFile
}

func comparePython(t testing.TB, glob string) {
	seen, missed, invented := 0, 0, 0
	for path, want := range pythonLibrary(t, glob) {
		seen += len(want)
		for _, d := range Of(read(t, path)).Definitions {
			got := fmt.Sprint(d.Name, " ", d.Line, "-", d.EndLine)
			if i := slices.Index(want, got); i >= 0 {
				want = slices.Delete(want, i, i+1)
			} else if d.Kind == outline.Function || d.Kind == outline.Method || d.Kind == outline.Class {
				invented++
				t.Logf("%s: ast has no %s", path, got)
			}
		}
		missed += len(want)
	}
	t.Logf("of %d definitions, %d missed and %d invented", seen, missed, invented)
	if missed*100 > seen || invented > 0 {
		t.Fail()
	}
}

func TestPythonEqualsItsOwnParser(t *testing.T) { comparePython(t, "[a-h]*.py") }

func BenchmarkPythonLibrary(b *testing.B) {
	for b.Loop() {
		comparePython(b, "**/*.py")
	}
}

// BenchmarkPythonFile has a target of 30 ms for 4,000 lines.
func BenchmarkPythonFile(b *testing.B) {
	for path := range pythonLibrary(b, "tkinter/__init__.py") {
		text, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			Of(source.New(path, text))
		}
		b.ReportMetric(float64(source.New(path, text).LineCount()), "lines")
	}
}
