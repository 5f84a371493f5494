// Package check runs a project's own checker, and says which files it really saw.
package check

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/workspace"
)

// The severities, gravest first.
const (
	Error   = "error"
	Warning = "warning"
	Info    = "info"
	Hint    = "hint"
)

// Diagnostic is one finding. Its line and character count from 1.
type Diagnostic struct {
	File      string `json:"file,omitempty"`
	Line      int    `json:"line"`
	Character int    `json:"character"`
	Severity  string `json:"severity"`
	Code      string `json:"code"`
	Message   string `json:"message"`
}

// Checker is one program that finds errors.
type Checker struct {
	Name       string
	Program    string
	Install    string
	SyntaxOnly bool

	projectFolders []string                             // where a project keeps its own copy
	projectFiles   []string                             // the nearest folder with one of these is checked as a whole
	find           func(dir, top string) (string, bool) // if not by the program's name
	run            func(context.Context, *Job) error
}

// Find returns the program for the folder dir of the code base at top.
func (c Checker) Find(dir, top string) (string, bool) {
	if c.find != nil {
		return c.find(dir, top)
	}
	return child.Find(c.Program, dir, top, c.projectFolders...)
}

// ProjectOf returns the folder that the checker runs in for a file.
func (c Checker) ProjectOf(file, top string) string {
	if dir, ok := workspace.Nearest(filepath.Dir(file), top, c.projectFiles...); ok {
		return dir
	}
	return top
}

// Job is one run of a checker over files of one project. Paths are absolute.
type Job struct {
	Workspace *workspace.Workspace
	Program   string
	Dir, Top  string
	Files     []string

	Command     string
	Diagnostics []Diagnostic      // in any file
	Unchecked   map[string]string // the files whose silence means nothing, and why
	TypesOff    map[string]string // the files of which only the syntax was checked, and why
}

// Run fills in the job's results.
func (c Checker) Run(ctx context.Context, job *Job) error {
	job.Unchecked, job.TypesOff = map[string]string{}, map[string]string{}
	return c.run(ctx, job)
}

func (j *Job) exec(ctx context.Context, args ...string) (child.Output, error) {
	argv := append([]string{j.Program}, args...)
	if j.Command == "" {
		j.Command = child.Spell(argv)
	}
	return child.Run(ctx, j.Workspace, j.Dir, argv...)
}

// relative returns the job's files as arguments that cannot be taken for flags.
func (j *Job) relative(paths []string) []string {
	words := make([]string, len(paths))
	for i, path := range paths {
		relative, _ := filepath.Rel(j.Dir, path) // both are absolute
		words[i] = "." + string(filepath.Separator) + relative
	}
	return words
}

func (j *Job) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(j.Dir, path)
}

func (j *Job) firstError() (Diagnostic, bool) {
	for _, d := range j.Diagnostics {
		if d.Severity == Error {
			return d, true
		}
	}
	return Diagnostic{}, false
}

// stoppedByErrors marks the files without errors as unchecked, for a checker that
// does not go on past a broken file.
func (j *Job) stoppedByErrors(output child.Output) error {
	first, ok := j.firstError()
	if !ok {
		return j.failure(output)
	}
	broken := map[string]bool{}
	for _, d := range j.Diagnostics {
		broken[d.File] = broken[d.File] || d.Severity == Error
	}
	for _, file := range j.Files {
		if !broken[file] {
			j.Unchecked[file] = fmt.Sprintf("the check may have stopped at %s:%d: %s", j.Workspace.Show(first.File), first.Line, first.Message)
		}
	}
	return nil
}

func (j *Job) failure(output child.Output) error {
	return fmt.Errorf("%s failed: %s", filepath.Base(j.Program), output.Complaint())
}

// cutPlace reads "path:line:column: rest", in which the column may be missing.
func cutPlace(text string) (d Diagnostic, rest string, ok bool) {
	place, rest, _ := strings.Cut(text, ": ")
	var numbers []int
	for range 2 {
		i := strings.LastIndexByte(place, ':')
		number, err := strconv.Atoi(place[i+1:])
		if i <= 0 || err != nil {
			break
		}
		place, numbers = place[:i], append([]int{number}, numbers...)
	}
	if len(numbers) == 0 {
		return Diagnostic{}, "", false
	}
	numbers = append(numbers, 1)
	return Diagnostic{File: place, Line: numbers[0], Character: max(numbers[1], 1)}, strings.TrimSpace(rest), true
}
