package answer

import (
	"fmt"
	"slices"
	"strings"

	"omx/explore/internal/search"
	"omx/shared/jsondoc"
	"omx/shared/page"
)

// Budget is the most bytes that an offline answer takes, as Markdown or as JSON.
const Budget = 4000

// Local is the backend of an answer that no model had a part in.
const Local = "local"

const (
	longestNotice = 900
	longestName   = 100
)

const byName = "Calls are matched by name, so one may go to another function of that name."

// FromRanking presents a search, with the best hit whole if that fits. With withCalls,
// what that hit calls is listed too. notice may be empty.
func FromRanking(result search.Result, withCalls bool, notice string) Answer {
	a := Answer{Backend: Local, Answer: verdict(result), Notice: page.Line(notice, longestNotice)}
	if len(result.Hits) == 0 {
		a.NextSteps = []string{"Ask again with words that the code would use, or with the name of a symbol."}
		return a
	}
	if withCalls && len(result.Calls) > 0 {
		a.Answer += " " + byName
		a.addFiles(result.Hits)
		a.addRelationships(callLines(result.Calls))
	} else {
		a.addFiles(a.besideBest(result.Hits))
	}
	// The best hit comes before the links, and those come before the other hits.
	a.addBest(result.Hits[0])
	a.addRelationships(linkLines(result.Links))
	for _, hit := range result.Hits[1:] {
		if slices.Contains(a.Files, fileOf(hit)) {
			a.addWhole(hit)
		}
	}
	return a
}

// besideBest returns the hits to list. The last ones give way if that lets the best be quoted whole.
func (a *Answer) besideBest(hits []search.Hit) []search.Hit {
	const fewest = 5 // files
	for kept := hits; hits[0].IsFunction() && countFiles(kept) >= min(fewest, countFiles(hits)); kept = kept[:len(kept)-1] {
		trial := *a
		trial.addFiles(kept)
		if trial.addWhole(hits[0]) {
			return kept
		}
	}
	return hits
}

func countFiles(hits []search.Hit) int {
	paths := map[string]bool{}
	for _, hit := range hits {
		paths[hit.Path] = true
	}
	return len(paths)
}

func (a *Answer) fits() bool {
	encoded, _ := jsondoc.Marshal(a) // strings and numbers always encode
	return max(len(encoded), len(a.Markdown())) < Budget
}

// try makes a change that only adds to the answer, and takes it back if the answer no longer fits.
func (a *Answer) try(change func()) bool {
	before := *a
	change()
	if a.fits() {
		return true
	}
	*a = before
	return false
}

func fileOf(hit search.Hit) File {
	return File{Path: hit.Path, StartLine: hit.Start, EndLine: hit.End, Reason: reason(hit)}
}

func (a *Answer) addFiles(hits []search.Hit) {
	for _, hit := range hits {
		if !a.try(func() { a.appendFile(hit) }) {
			return
		}
	}
}

func (a *Answer) appendFile(hit search.Hit) {
	if file := fileOf(hit); !slices.Contains(a.Files, file) {
		a.Files = append(a.Files, file)
	}
}

func (a *Answer) addRelationships(lines []string) {
	for _, line := range lines {
		if !a.try(func() { a.Relationships = append(a.Relationships, page.Line(line, Budget)) }) {
			return
		}
	}
}

func linkLines(links []search.Link) (lines []string) {
	for _, link := range links {
		lines = append(lines, fmt.Sprintf("`%s` uses %s from `%s`", link.From, strings.Join(link.Names, ", "), link.To))
	}
	return lines
}

func callLines(calls []search.Call) (lines []string) {
	for _, call := range calls {
		lines = append(lines, fmt.Sprintf("%s calls %s (`%s`)", call.From.Name, call.To.Name, fileOf(call.To).place()))
	}
	return lines
}

func verdict(result search.Result) string {
	searched := page.Count(result.Searched, "file")
	text := "Nothing matches: a ranking by keywords found none of the question's words in " + searched + "."
	if len(result.Hits) > 0 {
		text = "This is a ranking of " + searched + " by keywords, not an explanation."
		if len(result.Unmatched) > 0 {
			text += " No file has: " + someOf(result.Unmatched) + "."
		}
	}
	return text + notSearched(result)
}

func notSearched(result search.Result) string {
	if len(result.Skipped) == 0 {
		return ""
	}
	return fmt.Sprintf(" Not searched (over %d MiB, or unreadable): %s.", search.MaxFileSize>>20, someOf(result.Skipped))
}

func reason(hit search.Hit) string {
	switch {
	case hit.Kind != "":
		return page.Line(string(hit.Kind)+" "+hit.Name, longestName)
	case len(hit.Words) > 0:
		return "mentions " + someOf(hit.Words)
	case hit.IsUse:
		return "outside any definition"
	default:
		return "its name matches"
	}
}

func someOf(items []string) string {
	const most, longest = 4, 200
	text := page.Line(strings.Join(items[:min(len(items), most)], ", "), longest)
	if len(items) > most {
		text += fmt.Sprintf(" and %d more", len(items)-most)
	}
	return text
}
