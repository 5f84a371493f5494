// Package astgrep searches and rewrites code by its structure, with the ast-grep program.
package astgrep

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/page"
	"omx/shared/textfile"
)

// Program is the only name that we start: its alias "sg" is another program on Linux.
const Program = "ast-grep"

// Install says how to get the program.
const Install = "npm install -g @ast-grep/cli, or brew install ast-grep"

// pathsPerRun keeps a command line within the system's limit.
func pathsPerRun() int {
	if runtime.GOOS == "windows" {
		return 200
	}
	return 2000
}

// Query is one run.
type Query struct {
	Pattern, Language string
	Path              string // real
	Context           int    // lines around each match
	Rewrite           *string
}

// Match is one place that the pattern fits.
type Match struct {
	JSON jsontext.Value `json:"-"` // as ast-grep printed it

	File  string `json:"file"`
	Text  string `json:"text"`
	Range struct {
		Bytes byteRange `json:"byteOffset"`
	} `json:"range"`
	Replacement string    `json:"replacement"`
	Replaced    byteRange `json:"replacementOffsets"`
}

// Within returns the match's JSON or, if that is over the budget, its place and its start.
func (m Match) Within(budget int) jsontext.Value {
	var short struct {
		Text  string         `json:"text"`
		Range jsontext.Value `json:"range"`
		File  string         `json:"file"`
		Cut   bool           `json:"cut"`
	}
	if len(m.JSON) <= budget || jsondoc.Unmarshal(m.JSON, &short) != nil {
		return m.JSON
	}
	short.Text, short.Cut = page.Clip(short.Text, budget/16), true
	encoded, _ := jsondoc.Marshal(short) // it was just decoded
	return encoded
}

// in returns a match on the standard input as one in the named file.
func (m Match) in(name string) Match {
	if object, err := jsondoc.Parse(m.JSON); err == nil {
		object.SetText("file", name)
		m.JSON, _ = jsondoc.Marshal(object) // it was just decoded
	}
	m.File = name
	return m
}

// Span returns the match's offsets in its file, which do not count a byte order mark.
func (m Match) Span(file *source.File) (start, end int) {
	shift := 0
	if file.HasBOM {
		shift = len(textfile.BOM)
	}
	within := func(offset int) int { return min(max(offset-shift, 0), len(file.Text)) }
	return within(m.Range.Bytes.Start), within(m.Range.Bytes.End)
}

type byteRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Result is the matches by file and place, and the command that found them.
type Result struct {
	Matches []Match
	Command string
	Doubt   string // names the files that were not searched
}

// Run finds the matches. It never writes.
func Run(ctx context.Context, w *workspace.Workspace, q Query) (Result, error) {
	if strings.TrimSpace(q.Pattern) == "" {
		return Result{}, fault.New(fault.InvalidInput, "pattern is empty; give code with $NAME for one node and $$$NAME for many")
	}
	if name := unboundVariable(q); name != "" {
		return Result{}, fault.New(fault.InvalidInput, "the replacement has %s, which the pattern does not capture; ast-grep would put nothing there", name)
	}
	program, err := exec.LookPath(Program)
	if err != nil {
		return Result{}, fault.New(workspace.MissingProgram, "ast-grep is not on PATH; install it with %s", Install)
	}
	scope, err := scopeOf(ctx, w, q)
	if err != nil {
		return Result{}, err
	}
	if inBody, isCall := callInBody(q); isCall {
		if result, err := run(ctx, w, program, q, scope, "--pattern="+inBody, "--selector=call_expression"); err == nil && len(result.Matches) > 0 {
			return result, nil
		}
	}
	return run(ctx, w, program, q, scope, "--pattern="+q.Pattern)
}

func run(ctx context.Context, w *workspace.Workspace, program string, q Query, s scope, patternFlags ...string) (Result, error) {
	argv := slices.Concat([]string{program, "run", "--lang=" + q.Language, "--json=stream"}, patternFlags)
	if q.Rewrite != nil {
		argv = append(argv, "--rewrite="+*q.Rewrite)
	}
	if q.Context > 0 {
		argv = append(argv, fmt.Sprint("--context=", q.Context))
	}
	result := Result{Command: child.Spell(slices.Concat(argv, []string{"--", w.Show(q.Path)})), Doubt: s.doubt()}
	for paths := range slices.Chunk(s.named, pathsPerRun()) {
		matches, err := matchesOf(ctx, w, q, nil, slices.Concat(argv, []string{"--"}, paths))
		if err != nil {
			return Result{}, err
		}
		result.Matches = append(result.Matches, matches...)
	}
	piped := s.piped
	if len(s.named)+len(piped) == 0 { // a bad pattern is an error all the same
		piped = []*source.File{source.New("", nil)}
	}
	for _, file := range piped {
		matches, err := matchesOf(ctx, w, q, bytes.NewReader(asUTF8(file)), slices.Concat(argv, []string{"--stdin"}))
		if err != nil {
			return Result{}, err
		}
		for _, match := range matches {
			result.Matches = append(result.Matches, match.in(w.Show(file.Path)))
		}
	}
	sortMatches(result.Matches)
	return result, nil
}

func matchesOf(ctx context.Context, w *workspace.Workspace, q Query, input io.Reader, argv []string) ([]Match, error) {
	output, err := child.Pipe(ctx, w, w.Dir, input, argv...)
	if err != nil {
		return nil, err
	}
	const noMatch, badUsage, badPattern = 1, 2, 8
	switch code := output.ExitCode; {
	case code == badUsage, code == badPattern:
		return nil, fault.New(fault.InvalidInput, "ast-grep refused the query: %s", output.Complaint())
	case len(output.Stdout) == 0 && (bytes.Contains(output.Stderr, []byte("ERROR node")) || isUnclosed(q.Pattern)):
		return nil, fault.New(fault.InvalidInput, "the pattern is not valid %s; give one whole expression, statement or declaration", q.Language)
	case code != 0 && (code != noMatch || child.Summary(output.Stderr) != ""):
		return nil, fmt.Errorf("ast-grep failed: %s", output.Complaint())
	}
	return readMatches(output.Stdout)
}

func readMatches(output []byte) (matches []Match, err error) {
	for line := range bytes.Lines(output) {
		match := Match{JSON: bytes.TrimSpace(line)}
		if err := jsondoc.Unmarshal(line, &match); err != nil {
			return nil, fmt.Errorf("reading ast-grep's output: %w", err)
		}
		matches = append(matches, match)
	}
	return matches, nil
}

// sortMatches sorts by file and place, outer matches first.
func sortMatches(matches []Match) {
	slices.SortFunc(matches, func(a, b Match) int {
		x, y := a.Range.Bytes, b.Range.Bytes
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(x.Start, y.Start), cmp.Compare(y.End, x.End))
	})
}
