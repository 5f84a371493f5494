package check

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/jsondoc"
)

// batchSize keeps a command line well within the system's limit.
const batchSize = 2000

func pythonProjects() []string {
	return []string{"pyrightconfig.json", "pyproject.toml", "mypy.ini", "setup.cfg", "setup.py"}
}

// Pyright is pyright's command line.
func Pyright() Checker {
	return Checker{
		Name: "pyright", Program: "pyright", Install: "npm install -g pyright",
		projectFolders: child.PythonFolders(), projectFiles: pythonProjects(), run: runPyright,
	}
}

// Mypy checks Python's types.
func Mypy() Checker {
	return Checker{
		Name: "mypy", Program: "mypy", Install: "pip install mypy",
		projectFolders: child.PythonFolders(), projectFiles: pythonProjects(), run: runMypy,
	}
}

// PythonSyntax has the project's interpreter compile the files.
func PythonSyntax() Checker {
	return Checker{Name: "python", Program: "python3", SyntaxOnly: true, find: child.FindPython, run: runPython}
}

func runPyright(ctx context.Context, j *Job) error {
	flags := []string{"--outputjson"}
	if python, ok := child.FindPython(j.Dir, j.Top); ok {
		flags = append(flags, "--pythonpath", python)
	}
	var visible []string
	for i, name := range j.relative(j.Files) {
		if strings.Contains(filepath.ToSlash(name), "/.") {
			j.Unchecked[j.Files[i]] = "it skips hidden files"
		} else {
			visible = append(visible, j.Files[i])
		}
	}
	for files := range slices.Chunk(visible, batchSize) {
		output, err := j.exec(ctx, slices.Concat(flags, j.relative(files))...)
		if err != nil {
			return err
		}
		var report struct {
			Diagnostics []struct {
				File     string `json:"file"`
				Severity string `json:"severity"`
				Message  string `json:"message"`
				Rule     string `json:"rule"`
				Range    struct {
					Start source.Position `json:"start"`
				} `json:"range"`
			} `json:"generalDiagnostics"`
			Summary struct {
				Files int `json:"filesAnalyzed"`
			} `json:"summary"`
		}
		if output.ExitCode > 1 || jsondoc.Unmarshal(output.Stdout, &report) != nil || report.Summary.Files == 0 {
			return j.failure(output)
		}
		for _, file := range files {
			if report.Summary.Files < len(files) {
				j.Unchecked[file] = "its configuration excludes some of these files, and it does not say which"
			}
		}
		for _, d := range report.Diagnostics {
			delete(j.Unchecked, d.File)
			severity := strings.Replace(d.Severity, "information", Info, 1)
			j.Diagnostics = append(j.Diagnostics, Diagnostic{d.File, d.Range.Start.Line + 1, d.Range.Start.Character + 1, severity, d.Rule, d.Message})
		}
	}
	return nil
}

func runMypy(ctx context.Context, j *Job) error {
	flags := []string{"--show-column-numbers", "--no-error-summary", "--no-pretty", "--no-color-output", "--cache-dir", os.DevNull}
	for files := range slices.Chunk(j.Files, batchSize) {
		output, err := j.exec(ctx, slices.Concat(flags, j.relative(files))...)
		if err != nil {
			return err
		}
		j.readPython(string(output.Stdout))
		if output.ExitCode > 1 || (output.ExitCode != 0 && len(j.Diagnostics) == 0) {
			return j.stoppedByErrors(output)
		}
	}
	return nil
}

// syntaxScript compiles files without running them, and reports as mypy does.
const syntaxScript = `import sys
for path in sys.argv[1:]:
    try:
        compile(open(path, "rb").read(), path, "exec")
    except SyntaxError as e:
        print(f"{path}:{e.lineno or 1}:{max(e.offset or 1, 1)}: error: {e.msg}  [syntax]")
`

func runPython(ctx context.Context, j *Job) error {
	j.Command = "python3 compile()"
	for files := range slices.Chunk(j.Files, batchSize) {
		output, err := j.exec(ctx, slices.Concat([]string{"-I", "-S", "-X", "utf8", "-c", syntaxScript}, j.relative(files))...)
		if err != nil {
			return err
		}
		if output.ExitCode != 0 {
			return j.failure(output)
		}
		j.readPython(string(output.Stdout))
	}
	return nil
}

// readPython reads "path:line:column: error: text  [code]".
func (j *Job) readPython(output string) {
	for line := range strings.Lines(output) {
		d, rest, ok := cutPlace(line)
		if !ok {
			continue
		}
		d.File = j.absolute(d.File)
		d.Severity, d.Message, _ = strings.Cut(rest, ": ")
		if d.Severity != Error && d.Severity != Warning {
			d.Severity = Info
		}
		if i := strings.LastIndex(d.Message, "  ["); i >= 0 && strings.HasSuffix(d.Message, "]") {
			d.Message, d.Code = d.Message[:i], strings.Trim(d.Message[i:], " []")
		}
		j.Diagnostics = append(j.Diagnostics, d)
	}
}
