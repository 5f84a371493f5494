package answer

import (
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// Ends returns the start of a text, and a little of its end. Of a text that only
// counts, a few lines say all.
func Ends(log *logline.Log) []evidence.Finding {
	reach := 1000
	if onlyCounts(log) {
		reach = 3
	}
	start := evidence.Finding{Caption: "starts:", Prefix: true}
	end := evidence.Finding{Caption: "ends:", Passage: true}
	for i, l := range log.Lines {
		fromStart, toEnd := float32(i), float32(len(log.Lines)-1-i)*weight.TextEndRate
		if l.Kind == logline.Blank || min(i+1, len(log.Lines)-i) > reach {
			continue
		}
		q := evidence.QuoteLine(log, i, weight.TextEnd/(1+min(fromStart, toEnd)))
		q.Aligned = true
		if fromStart <= toEnd {
			start.Quotes = append(start.Quotes, q)
		} else {
			end.Quotes = append(end.Quotes, q)
		}
	}
	return []evidence.Finding{start, end}
}

// onlyCounts reports whether all lines are the same but for one number.
func onlyCounts(log *logline.Log) bool {
	const digits = "0123456789"
	around := func(s string) [2]string {
		at := max(0, strings.IndexAny(s, digits))
		return [2]string{s[:at], strings.TrimLeft(s[at:], digits)}
	}
	return !slices.ContainsFunc(log.Lines, func(l logline.Line) bool { return around(l.Text) != around(log.Lines[0].Text) })
}

// Preamble returns what precedes the first file of a diff, such as a commit's message.
func Preamble(log *logline.Log) []evidence.Finding {
	const mostLines = 12
	f := evidence.Finding{Prefix: true}
	for i, l := range log.Lines {
		if strings.HasPrefix(l.Text, "diff ") || len(f.Quotes) == mostLines {
			break
		}
		if l.Kind != logline.Blank {
			f.Quotes = append(f.Quotes, evidence.QuoteLine(log, i, weight.Full))
		}
	}
	return []evidence.Finding{f}
}
