// Package astgrep searches and rewrites code by its structure, with the ast-grep program.
package astgrep

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/page"
)

// Program is the only name that we start: its alias "sg" is another program on Linux.
const Program = "ast-grep"

// Install says how to get the program.
const Install = "npm install -g @ast-grep/cli, or brew install ast-grep"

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

type byteRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Result is the matches by file and place, and the command that found them.
type Result struct {
	Matches []Match
	Command string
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
	if inBody, isCall := callInBody(q); isCall {
		if result, err := run(ctx, w, program, q, "--pattern="+inBody, "--selector=call_expression"); err == nil && len(result.Matches) > 0 {
			return result, nil
		}
	}
	return run(ctx, w, program, q, "--pattern="+q.Pattern)
}

// unboundVariable returns a variable that only the replacement has.
func unboundVariable(q Query) string {
	if q.Rewrite == nil {
		return ""
	}
	variable := regexp.MustCompile(`\$+[A-Z][A-Z0-9_]*`)
	captured := variable.FindAllString(q.Pattern, -1)
	for _, name := range variable.FindAllString(*q.Rewrite, -1) {
		if !slices.ContainsFunc(captured, func(c string) bool { return strings.TrimLeft(c, "$") == strings.TrimLeft(name, "$") }) {
			return name
		}
	}
	return ""
}

// isUnclosed recognises a mistake that ast-grep's parser passes over. Where strings
// or comments may hold a bracket, it cannot tell.
func isUnclosed(pattern string) bool {
	opened := strings.Count(pattern, "(") + strings.Count(pattern, "[") + strings.Count(pattern, "{")
	closed := strings.Count(pattern, ")") + strings.Count(pattern, "]") + strings.Count(pattern, "}")
	return opened > closed && !strings.ContainsAny(pattern, "\"'`/#")
}

// callInBody puts a pattern that is one call into a function. Alone, Go's grammar
// reads a.b($C) as a conversion and C's as a declaration, and no call would match.
func callInBody(q Query) (string, bool) {
	pattern := strings.TrimSpace(q.Pattern)
	callee, _, _ := strings.Cut(pattern, "(")
	if !strings.HasSuffix(pattern, ")") || callee == "" || strings.ContainsAny(callee, " \t\n=!&*+<{[") || !isOneChain(pattern) {
		return "", false
	}
	switch q.Language {
	case "go":
		return "func _() { " + pattern + " }", true
	case "c":
		return "void f() { " + pattern + "; }", true
	default:
		return "", false
	}
}

// isOneChain reports whether no operator stands between a pattern's brackets.
func isOneChain(pattern string) bool {
	depth := 0
	for _, r := range pattern {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth == 0 && strings.ContainsRune(" \n;,+-*/%&|^<>=", r):
			return false
		}
	}
	return true
}

func run(ctx context.Context, w *workspace.Workspace, program string, q Query, patternFlags ...string) (Result, error) {
	argv := slices.Concat([]string{program, "run", "--lang=" + q.Language, "--json=stream"}, patternFlags)
	if q.Rewrite != nil {
		argv = append(argv, "--rewrite="+*q.Rewrite)
	}
	if q.Context > 0 {
		argv = append(argv, fmt.Sprint("--context=", q.Context))
	}
	argv = append(argv, "--", w.Show(q.Path))
	output, err := child.Run(ctx, w, w.Dir, argv...)
	if err != nil {
		return Result{}, err
	}
	const noMatch, badUsage, badPattern = 1, 2, 8
	switch code := output.ExitCode; {
	case code == badUsage, code == badPattern:
		return Result{}, fault.New(fault.InvalidInput, "ast-grep refused the query: %s", output.Complaint())
	case len(output.Stdout) == 0 && (bytes.Contains(output.Stderr, []byte("ERROR node")) || isUnclosed(q.Pattern)):
		return Result{}, fault.New(fault.InvalidInput, "the pattern is not valid %s; give one whole expression, statement or declaration", q.Language)
	case code != 0 && (code != noMatch || child.Summary(output.Stderr) != ""):
		return Result{}, fmt.Errorf("ast-grep failed: %s", output.Complaint())
	}
	matches, err := readMatches(output.Stdout)
	return Result{matches, child.Spell(argv)}, err
}

// readMatches reads ast-grep's stream, and sorts it by file and place, outer matches first.
func readMatches(output []byte) (matches []Match, err error) {
	for line := range bytes.Lines(output) {
		match := Match{JSON: bytes.TrimSpace(line)}
		if err := jsondoc.Unmarshal(line, &match); err != nil {
			return nil, fmt.Errorf("reading ast-grep's output: %w", err)
		}
		matches = append(matches, match)
	}
	slices.SortFunc(matches, func(a, b Match) int {
		x, y := a.Range.Bytes, b.Range.Bytes
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(x.Start, y.Start), cmp.Compare(y.End, x.End))
	})
	return matches, nil
}

// Changes turns the matches of a rewrite into changes. Of nested matches it takes
// the outer one, as ast-grep does, and counts the others as skipped.
func (r Result) Changes(w *workspace.Workspace) (changes []edit.Change, skipped int, err error) {
	for rest := r.Matches; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].File == rest[0].File {
			count++
		}
		change, err := changeOf(w, rest[:count])
		if err != nil {
			return nil, 0, err
		}
		changes, skipped, rest = append(changes, change), skipped+count-change.Count, rest[count:]
	}
	return changes, skipped, nil
}

func changeOf(w *workspace.Workspace, matches []Match) (edit.Change, error) {
	file, err := w.Read(filepath.FromSlash(matches[0].File))
	if err != nil {
		return edit.Change{}, err
	}
	shift := 0
	if file.HasBOM {
		shift = len(source.BOM)
	}
	var replacements []edit.Replacement
	done := 0
	for _, m := range matches {
		start := m.Range.Bytes.Start - shift
		if start < 0 || start > len(file.Text) || !bytes.HasPrefix(file.Text[start:], []byte(m.Text)) {
			return edit.Change{}, fault.New(fault.Busy, "%s was edited meanwhile, so nothing was changed; ask again", m.File)
		}
		if m.Replaced.Start >= done {
			replacements = append(replacements, edit.Replacement{Start: m.Replaced.Start - shift, End: m.Replaced.End - shift, Text: m.Replacement})
			done = m.Replaced.End
		}
	}
	return edit.NewChange(file, replacements)
}
