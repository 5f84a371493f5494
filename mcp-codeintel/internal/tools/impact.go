package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/navigate"
	"omx/shared/mcpserver"
	"omx/shared/outline"
	"omx/shared/page"
	"omx/shared/proc"
)

// The shares of a reply's budget. The commands are never cut.
const (
	callersBudget   = page.ListBudget * 5 / 8
	overridesBudget = page.ListBudget / 8
	testsBudget     = page.ListBudget / 6
)

type test struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	Via  string `json:"via,omitempty"` // what it calls, if not the symbol itself
}

func (t test) plainSize() int { return len(t.Name) + len(t.File)/2 + len(t.Via) + len(":1000: via ") }

type impactReport struct {
	Symbols       []symbol    `json:"symbols"`
	CallCount     int         `json:"callCount"`
	Callers       []reference `json:"callers"`
	OverrideCount int         `json:"overrideCount"`
	Overrides     []reference `json:"overrides"`
	TestCount     int         `json:"testCount"`
	Tests         []test      `json:"tests"`
	Commands      []string    `json:"commands"`
	footer                    // of the callers
	navigate.Origin

	isOfDiff bool
}

func impactTool(s *state) mcpserver.Tool {
	type input struct {
		Symbol string `json:"symbol" plain:"true" desc:"Name or Type.Name; default: all uncommitted changes"`
		File   string `json:"file"`
		Line   int    `json:"line" unlisted:"true" desc:"From 1"`
		Approximating
		Paging
	}
	spec := mcpserver.Spec{
		Name: "impact", Command: "impact",
		Description: "What a change affects: callers, overrides, and the tests that reach it with their command.",
	}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*impactReport, error) {
		pointer := navigate.Pointer{Symbol: in.Symbol, File: in.File, Line: in.Line}
		change, err := s.changeAt(ctx, pointer)
		if err != nil {
			return nil, err
		}
		impact, err := s.Impact(ctx, change, in.Approximate)
		if err != nil {
			return nil, err
		}
		report := s.report(impact, in.Offset)
		report.isOfDiff = in.Symbol == ""
		return report, nil
	})
}

func (s *session) changeAt(ctx context.Context, pointer navigate.Pointer) (navigate.Change, error) {
	if pointer == (navigate.Pointer{}) {
		return s.Uncommitted(ctx)
	}
	target, err := s.Resolve(ctx, pointer)
	return navigate.Change{Edited: []navigate.Target{target}}, err
}

func (s *session) report(impact *navigate.Impact, offset int) *impactReport {
	r := &impactReport{
		Symbols: []symbol{}, Commands: []string{}, Origin: impact.Origin,
		CallCount: len(impact.Callers), OverrideCount: len(impact.Overrides), TestCount: len(impact.Tests),
	}
	r.Note = page.Line(r.Note, page.ListBudget/8)
	for _, d := range impact.Symbols {
		r.Symbols = append(r.Symbols, symbolOf(d.Definition, s.Workspace.Show(d.File.Path), d.File.Position(d.Offset).Character))
	}
	r.Callers, r.footer = s.list(impact.Callers, offset, callersBudget, true)
	r.Overrides, _ = s.list(impact.Overrides, 0, overridesBudget, false)
	for i := range r.Overrides {
		o := impact.Overrides[i]
		d, _ := s.Index.SymbolsOf(o.File).At(o.Offset)
		r.Overrides[i].Caller = outline.Qualify(d.Container, d.Name)
	}
	r.Tests, _ = pageOf(s, len(impact.Tests), 0, testsBudget, func(i int) test {
		t := impact.Tests[i]
		described := test{Name: page.Line(t.Name, maxName), File: s.Workspace.Show(t.File.Path), Line: t.File.LineOf(t.Offset) + 1}
		if t.Steps > 0 {
			described.Via = t.Word
		}
		return described
	})
	for _, command := range impact.Commands {
		r.Commands = append(r.Commands, s.spell(command))
	}
	return r
}

// spell returns a command that runs as printed from the caller's folder.
func (s *session) spell(command language.Command) string {
	words := make([]string, len(command.Argv))
	for i, word := range command.Argv {
		words[i] = proc.Quote(word)
	}
	if command.Dir == s.Workspace.Dir {
		return strings.Join(words, " ")
	}
	return fmt.Sprintf("(cd %s && %s)", proc.Quote(s.Workspace.Show(command.Dir)), strings.Join(words, " "))
}

func (r *impactReport) Print(w io.Writer) error {
	if r.isOfDiff && len(r.Symbols)+r.CallCount+r.TestCount == 0 {
		return r.print(w, "", "no uncommitted change touches a definition", r.Origin)
	}
	var changed, tests []line
	for _, s := range r.Symbols {
		changed = append(changed, line{file: s.File, number: s.Line, text: outline.Qualify(s.Container, s.Name)})
	}
	for _, t := range r.Tests {
		text := cmp.Or(t.Name, "the whole file")
		if t.Via != "" {
			text += " via " + t.Via
		}
		tests = append(tests, line{file: t.File, number: t.Line, text: text})
	}
	body := renderLines(changed, false) + section("callers", r.CallCount, linesOf(r.Callers))
	if r.OverrideCount > 0 {
		body += section("overrides", r.OverrideCount, linesOf(r.Overrides))
	}
	body += section("tests", r.TestCount, tests)
	if len(r.Commands) > 0 {
		body += "run: " + strings.Join(r.Commands, "\nrun: ") + "\n"
	}
	return r.print(w, body, "", r.Origin)
}

func section(title string, count int, shown []line) string {
	switch {
	case count == 0:
		return title + ": none found\n"
	case len(shown) < count:
		return fmt.Sprintf("%s (%d of %d):\n%s", title, len(shown), count, renderLines(shown, true))
	default:
		return fmt.Sprintf("%s (%d):\n%s", title, count, renderLines(shown, true))
	}
}
