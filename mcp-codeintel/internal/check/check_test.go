package check

import (
	"slices"
	"strings"
	"testing"

	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/testenv"
)

// run checks files of env's project with the named checker, as installed on this machine.
func run(t *testing.T, env *testenv.Env, name string, files ...string) *Job {
	t.Helper()
	checkers := []Checker{GoVet(), TypeScript(), Cargo(), Pyright(), Mypy(), PythonSyntax()}
	checker := checkers[slices.IndexFunc(checkers, func(c Checker) bool { return c.Name == name })]
	job := &Job{Workspace: &workspace.Workspace{Dir: env.Project}, Program: testenv.Require(t, checker.Program), Top: env.Project}
	for _, file := range files {
		job.Files = append(job.Files, env.Path(file))
	}
	job.Dir = checker.ProjectOf(job.Files[0], job.Top)
	if err := checker.Run(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	return job
}

func wantOnly(t *testing.T, job *Job, file string, line int, code string, unchecked ...string) {
	t.Helper()
	for _, d := range job.Diagnostics {
		if d.Severity == Error && (!strings.HasSuffix(d.File, file) || d.Line != line || d.Code != code) {
			t.Errorf("unexpected %+v", d)
		}
	}
	if _, found := job.firstError(); found != (file != "") || len(job.Unchecked) != len(unchecked) {
		t.Errorf("got %+v, and unchecked %v", job.Diagnostics, job.Unchecked)
	}
	for _, name := range unchecked {
		if job.Unchecked[job.Workspace.Dir+"/"+name] == "" {
			t.Errorf("%s counts as checked", name)
		}
	}
}

func TestCargoInAWorkspace(t *testing.T) {
	t.Parallel()
	env := testenv.New(t)
	env.Write("Cargo.toml", "[workspace]\nmembers = [\"shop\"]\nresolver = \"2\"\n")
	env.Write("shop/Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
	env.Write("shop/src/lib.rs", "pub mod cart;\n")
	env.Write("shop/src/cart.rs", "pub fn total() -> i32 {\n    \"two\"\n}\n")
	env.Write("shop/src/stray.rs", "not Rust\n")
	files := []string{"shop/src/cart.rs", "shop/src/stray.rs"}
	wantOnly(t, run(t, env, "cargo check", files...), "shop/src/cart.rs", 2, "E0308", "shop/src/stray.rs")
	env.Write("shop/src/cart.rs", "pub fn total() -> i32 { 2 }\n")
	wantOnly(t, run(t, env, "cargo check", files...), "", 0, "", "shop/src/stray.rs")
}

func TestTypeScriptKnowsWhatItSaw(t *testing.T) {
	t.Parallel()
	env := testenv.New(t)
	env.Write("tsconfig.json", `{"files": [], "references": [{"path": "./tsconfig.app.json"}]} // a comment`)
	env.Write("tsconfig.app.json", `{"compilerOptions": {"composite": true}, "include": ["src"]}`)
	env.Write("src/a (1).ts", "\nexport const a: number = 'two';\n")
	env.Write("src/b.ts", "export {};\n")
	env.Write("stray.ts", "export const b: number = 'two';\n")
	files := []string{"src/a (1).ts", "src/b.ts", "stray.ts"}
	wantOnly(t, run(t, env, "tsc", files...), "src/a (1).ts", 2, "TS2322", "stray.ts")
	if status := env.Run("git", "status", "--short"); strings.Contains(status, "tsbuildinfo") {
		t.Errorf("the check left files: %s", status)
	}
	// A syntax error elsewhere keeps tsc from checking types.
	env.Write("src/b.ts", "let = ;\n")
	wantOnly(t, run(t, env, "tsc", files[:2]...), "src/b.ts", 1, "TS1109", "src/a (1).ts")
}

func TestPython(t *testing.T) {
	t.Parallel()
	env := testenv.New(t)
	env.Write("a.py", "count = 2\n")
	env.Write("b.py", "def f():\nreturn\n")
	wantOnly(t, run(t, env, "python", "a.py", "b.py"), "b.py", 2, "syntax")
}

func TestPyrightSkipsFilesWithoutSayingSo(t *testing.T) {
	t.Parallel()
	env := testenv.New(t)
	env.Write("pyproject.toml", "[tool.pyright]\nexclude = [\"old\"]\n")
	files := []string{"a.py", "old/b.py", ".tools/c.py"}
	for _, file := range files {
		env.Write(file, "count: int = 'two'\n")
	}
	wantOnly(t, run(t, env, "pyright", files...), "/a.py", 1, "reportAssignmentType", files[1:]...)
}

func TestMypyOutput(t *testing.T) {
	job := &Job{Dir: t.TempDir()}
	job.readPython(`m.py:1:10: error: Incompatible types in assignment (expression has type "str", variable has type "int")  [assignment]` + "\n")
	wantOnly(t, job, "m.py", 1, "assignment")
}

func FuzzReadOutput(f *testing.F) {
	f.Add("a.ts(1,2): error TS1: text\n  more\n/lib.d.ts\n")
	f.Add("# p\nvet: ./a.go:3:23: text\n\tmore\n")
	f.Add("C:\\a.py:1:2: error: text  [code]\n")
	f.Fuzz(func(t *testing.T, output string) {
		job := &Job{Dir: t.TempDir()}
		job.readTypeScript(output, map[string]bool{})
		job.readGo(output, Error, "compile")
		job.readPython(output)
		for _, d := range job.Diagnostics {
			if d.File == "" || d.Severity == "" {
				t.Fatalf("incomplete: %+v", d)
			}
		}
	})
}
