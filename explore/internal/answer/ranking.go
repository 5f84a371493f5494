package answer

import (
	"fmt"
	"strings"

	"omx/explore/internal/search"
	"omx/shared/jsondoc"
	"omx/shared/page"
)

// Budget is the most bytes that an offline answer takes, as Markdown or as JSON.
const Budget = 4000

// Local is the backend of an answer that no model had a part in.
const Local = "local"

// FromRanking presents a search. notice may be empty.
func FromRanking(result search.Result, notice string) Answer {
	const longestNotice = 900
	notice = page.Line(notice, longestNotice)
	quoted := len(result.Hits)
	for {
		a := present(result, quoted)
		a.Notice = notice
		encoded, _ := jsondoc.Marshal(a) // strings and numbers always encode
		switch {
		case max(len(encoded), len(a.Markdown())) < Budget:
			return a
		case quoted > 1:
			quoted--
		case len(result.Links) > 0:
			result.Links = result.Links[:len(result.Links)-1]
		case len(result.Hits) > 0:
			result.Hits = result.Hits[:len(result.Hits)-1]
		default:
			return a
		}
	}
}

// present shows the excerpts of the first quoted hits.
func present(result search.Result, quoted int) Answer {
	a := Answer{Backend: Local, Answer: verdict(result)}
	for i, hit := range result.Hits {
		file := File{Path: hit.Path, StartLine: hit.Start, EndLine: hit.End, Reason: reason(hit)}
		a.Files = append(a.Files, file)
		if i < quoted && len(hit.Excerpt) > 0 {
			a.Answer += "\n\n" + snippet(file, hit.Excerpt)
		}
	}
	for _, link := range result.Links {
		text := fmt.Sprintf("`%s` uses %s from `%s`", link.From, strings.Join(link.Names, ", "), link.To)
		a.Relationships = append(a.Relationships, page.Line(text, Budget))
	}
	if len(a.Files) == 0 {
		a.NextSteps = []string{"Ask again with words that the code would use, or with the name of a symbol."}
	} else {
		a.NextSteps = []string{fmt.Sprintf("Read `%s` to confirm.", a.Files[0].place())}
	}
	return a
}

func verdict(result search.Result) string {
	searched := fmt.Sprintf("%d files", result.Searched)
	if result.Searched == 1 {
		searched = "1 file"
	}
	text := "Nothing matches: a ranking by keywords found none of the question's words in " + searched + "."
	if len(result.Hits) > 0 {
		text = "This is a ranking of " + searched + " by keywords, not an explanation."
		if len(result.Unmatched) > 0 {
			text += " No file has: " + someOf(result.Unmatched) + "."
		}
	}
	if len(result.Skipped) > 0 {
		text += fmt.Sprintf(" Not searched (over %d MiB, or unreadable): %s.", search.MaxFileSize>>20, someOf(result.Skipped))
	}
	return text
}

func reason(hit search.Hit) string {
	const longestName = 100
	switch {
	case hit.Definition != "":
		return page.Line(hit.Definition, longestName)
	case len(hit.Words) > 0:
		return "mentions " + someOf(hit.Words)
	default:
		return "its name matches"
	}
}

func snippet(file File, lines []search.Line) string {
	const longestLine = 120
	var text strings.Builder
	fmt.Fprintf(&text, "`%s`\n```\n", file.place())
	for _, line := range lines {
		fmt.Fprintf(&text, "%d: %s\n", line.Number, page.Line(line.Text, longestLine))
	}
	return text.String() + "```"
}

func someOf(items []string) string {
	const most, longest = 4, 200
	text := page.Line(strings.Join(items[:min(len(items), most)], ", "), longest)
	if len(items) > most {
		text += fmt.Sprintf(" and %d more", len(items)-most)
	}
	return text
}
