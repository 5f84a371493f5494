package answer

import (
	"fmt"
	"sort"
	"strings"
	"unicode"

	"omx/explore/internal/search"
	"omx/shared/page"
)

// addWhole quotes a hit, if all of it fits.
func (a *Answer) addWhole(hit search.Hit) bool {
	return len(hit.Excerpt) > 0 && a.try(func() { a.Answer += snippet(hit, hit.Start, hit.End) })
}

// addBest quotes a hit whole. If that does not fit, it quotes the lines around its focus, and says to read it.
func (a *Answer) addBest(hit search.Hit) {
	if a.addWhole(hit) {
		return
	}
	a.try(func() { a.NextSteps = append(a.NextSteps, fmt.Sprintf("Read `%s` for the rest.", fileOf(hit).place())) })
	// A part is only a preview, and takes no more room than that needs.
	const mostLines = 24
	part := func(lines int) string {
		first := min(max(hit.Start, hit.Focus-lines/2), hit.End-lines+1)
		return snippet(hit, first, first+lines-1)
	}
	fitting := sort.Search(min(len(hit.Excerpt), mostLines), func(i int) bool {
		longer := *a
		longer.Answer += part(i + 1)
		return !longer.fits()
	})
	if fitting > 0 {
		a.try(func() { a.Answer += part(fitting) })
	}
}

// snippet quotes the lines of a hit from first to last.
func snippet(hit search.Hit, first, last int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n\n`%s`\n```\n", File{Path: hit.Path, StartLine: first, EndLine: last}.place())
	for number := first; number <= last; number++ {
		text.WriteString(strings.TrimRight(fmt.Sprintf("%d: %s", number, printable(hit.Excerpt[number-hit.Start])), " ") + "\n")
	}
	return text.String() + "```"
}

// printable returns a line of code with its indentation, but without what a terminal would act on.
func printable(line string) string {
	const longestLine = 200
	if len(line) > longestLine {
		line = page.Clip(line, longestLine) + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, line)
}
