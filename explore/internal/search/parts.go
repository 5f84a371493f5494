package search

import (
	"regexp"
	"strings"
)

// part is what a line of the question is. A short question is all title.
type part int

const (
	title   part = iota
	message      // what the program said: an error line, or a sentence in quotes
	prose
	code
)

// questionLine is a line of the question, or a quotation in one.
type questionLine struct {
	text string
	part part
}

// isReport tells a pasted issue, log or stack trace from a short question.
func isReport(question string) bool {
	const mostWords = 30
	return len(strings.Fields(question)) > mostWords || strings.Count(question, "\n") >= 2
}

const (
	// templatePattern matches what an issue form puts around the reporter's words: hints, headings, and lists of versions.
	templatePattern = `(?s:<!--.*?-->)|(?m)^[ \t]*(#{2,} .*|\*\*[^*\n]+\*\*:?|[-*] \[.\] .*|[-*]? ?[\w.-]+(: +|==| +)(v?\d+\.\d\S*|None))[ \t]*$`
	codePattern     = "^(\t|    |>>>|\\.\\.\\.|\\$ |In ?\\[|Out ?\\[|Traceback |goroutine \\d|\\s*(File \"|at \\S.*:\\d))"
	errorPattern    = `(?:\w(?:Error|Exception|Warning)|(?i:\berror|\bpanic|\bfatal|\bwarning))(?:\[\w+\])?: +(\S.*)`
	quotedPattern   = "\"([^\"]{12,})\"|“([^”]{12,})”|`([^`]{12,})`|(?:^|\\s)'([^']{12,})'"
)

// splitParts labels the lines of a question. A message is listed after the line that holds it.
func splitParts(question string) []questionLine {
	if !isReport(question) {
		return append([]questionLine{{question, title}}, quotations(regexp.MustCompile(quotedPattern), question)...)
	}
	isCode, errorLine, quoted := regexp.MustCompile(codePattern), regexp.MustCompile(errorPattern), regexp.MustCompile(quotedPattern)
	first, rest := cutTitle(question)
	var lines []questionLine
	fenced := false
	for text := range strings.Lines(first + "\n" + regexp.MustCompile(templatePattern).ReplaceAllString(rest, "")) {
		if strings.HasPrefix(strings.TrimSpace(text), "```") && strings.Count(text, "```") == 1 {
			fenced = !fenced
			continue
		}
		line := questionLine{text, prose}
		if fenced || isCode.MatchString(text) {
			line.part = code
		} else if lines == nil {
			line.part = title
		}
		lines = append(lines, line)
		lines = append(lines, quotations(errorLine, text)...)
		if line.part != code {
			lines = append(lines, quotations(quoted, text)...)
		}
	}
	return lines
}

// cutTitle returns the first line, or its first sentence if the line is a paragraph.
func cutTitle(question string) (first, rest string) {
	const longestTitle = 200
	first, rest, _ = strings.Cut(question, "\n")
	if sentence, more, found := strings.Cut(first, ". "); found && len(first) > longestTitle {
		return sentence, more + "\n" + rest
	}
	return first, rest
}

// quotations returns what a pattern's groups match, if that is several words.
func quotations(pattern *regexp.Regexp, text string) (found []questionLine) {
	for _, groups := range pattern.FindAllStringSubmatch(text, -1) {
		if quoted := strings.Join(groups[1:], ""); strings.Count(quoted, " ") >= 2 {
			found = append(found, questionLine{quoted, message})
		}
	}
	return found
}
