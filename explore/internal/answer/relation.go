package answer

import (
	"cmp"
	"fmt"
	"strings"

	"omx/explore/internal/relation"
	"omx/explore/internal/search"
	"omx/shared/page"
	"omx/shared/proc"
)

// FromRelation presents callers, tests or a flow. notice may be empty.
func FromRelation(r relation.Result, notice string) Answer {
	a := Answer{Backend: Local, Notice: page.Line(notice, longestNotice), Answer: summary(r) + notSearched(r.Ranking)}
	if r.Kind == relation.Flow {
		a.addFlow(r)
		return a
	}
	for _, command := range r.Commands {
		a.try(func() { a.NextSteps = append(a.NextSteps, "Run `"+page.Line(command, Budget)+"`.") })
	}
	shown := len(r.Uses)
	for !a.try(func() { a.addUses(r, shown) }) && shown > 0 {
		shown--
	}
	return a
}

func summary(r relation.Result) string {
	symbol := "`" + page.Line(r.Symbol, longestName) + "`"
	text := "No definition of " + symbol + " was found."
	if len(r.Definitions) > 0 {
		text = fmt.Sprintf("%s is defined at `%s`.", symbol, page.Line(fileOf(r.Definitions[0]).place(), longestNotice/2))
	}
	if len(r.Definitions) > 1 {
		text += " Other definitions have the same name."
	}
	method := "Comparing names as text"
	if r.CodeIntel != "" {
		method = "Code intelligence, going by names,"
	}
	found := page.Count(r.Total, "use")
	switch {
	case r.Kind == relation.Tests && r.Total == 0:
		found = "no test that uses it or its callers"
	case r.Kind == relation.Tests && r.CodeIntel != "":
		found = page.Count(r.Total, "test") + " that can reach it"
	case r.Indirect:
		found = "no test that uses it, and " + found + " of its callers in tests"
	case r.Kind == relation.Tests:
		found += " in tests"
	case r.CodeIntel != "":
		found = page.Count(r.Total, "call")
	}
	return fmt.Sprintf("%s %s finds %s.", text, method, found)
}

// addUses lists the first uses, and then the definitions.
func (a *Answer) addUses(r relation.Result, shown int) {
	var lines strings.Builder
	for _, hit := range r.Uses[:shown] {
		a.appendFile(hit)
		const longestLine = 120
		fmt.Fprintf(&lines, "\n- %s: %s", focusOf(hit), page.Line(hit.Excerpt[hit.Focus-hit.Start], longestLine))
	}
	if len(r.Definitions) > 0 {
		a.appendFile(r.Definitions[0])
	}
	if shown > 0 {
		a.Answer += "\n" + lines.String()
	}
	if shown < r.Total {
		a.NextSteps = append(a.NextSteps, fmt.Sprintf("%d more did not fit. %s", r.Total-shown, howToListAll(r)))
	}
}

func howToListAll(r relation.Result) string {
	switch {
	case r.CodeIntel != "" && r.Kind == relation.Tests:
		return fmt.Sprintf("List them with `%s impact %s`.", proc.Spell(r.CodeIntel), proc.Quote(r.Symbol))
	case r.CodeIntel != "":
		return fmt.Sprintf("List them with `%s callers %s`.", proc.Spell(r.CodeIntel), proc.Quote(r.Symbol))
	default:
		return "Search for the name, or ask again in a smaller folder."
	}
}

// addFlow shows a function, what it calls, and what calls it.
func (a *Answer) addFlow(r relation.Result) {
	const mostCallers = 4
	a.Answer += " " + byName
	definition := r.Definitions[0]
	hits := []search.Hit{definition}
	var lines []string
	for _, use := range r.Uses[:min(len(r.Uses), mostCallers)] {
		lines = append(lines, fmt.Sprintf("%s calls %s (`%s`)", cmp.Or(use.Name, use.Path), r.Symbol, focusOf(use)))
	}
	if calls := r.Ranking.Calls; len(calls) > 0 && calls[0].From.Path == definition.Path && calls[0].From.Name == definition.Name {
		lines = append(lines, callLines(calls)...)
		for _, call := range calls {
			hits = append(hits, call.To)
		}
	}
	a.addFiles(append(hits, r.Uses[:min(len(r.Uses), mostCallers)]...))
	a.addRelationships(lines)
	a.addBest(definition)
}

func focusOf(hit search.Hit) string { return File{Path: hit.Path, StartLine: hit.Focus}.place() }
