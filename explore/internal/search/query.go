package search

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"omx/shared/terms"
)

// maxTerms is how many distinct terms of a question count.
const maxTerms = 128

// query is a question, taken apart.
type query struct {
	isReport bool // it is a pasted issue, log or stack trace
	bare     bool // it is one name and nothing else
	terms    []term
	symbols  []symbol
	pointers []pointer
	pairs    map[[2]int]bool // terms that follow each other, the lower index first
	quotes   []quote
}

type term struct {
	word    string // in lower case, as first written
	stem    string
	inTitle bool
	stress  float64 // how often and how prominently the question has it
	vague   bool    // people use it to ask about any code at all
}

// quote is three terms in a row. In a file they show that the question copies from it.
type quote struct {
	terms     [3]int
	inMessage bool
}

// stressOf is what one occurrence of a word counts in each part of a question.
func stressOf(p part) float64 {
	return [...]float64{title: 3, message: 0.5, prose: 1, code: 0.5}[p]
}

// prominence maps stress to the range from 0 to 1, in which a word of the title has a half.
func prominence(stress float64) float64 { return saturate(stress / stressOf(title)) }

func parseQuery(question string) query {
	question = strings.TrimSpace(strings.ReplaceAll(question, "\r\n", "\n"))
	q := query{isReport: isReport(question), pointers: pointersIn(question), pairs: map[[2]int]bool{}}
	lines := splitParts(question)
	if q.isReport {
		// The folders of a URL or of someone's machine say nothing about the code.
		folders := regexp.MustCompile(`\w+://\S+|(?:[\w.~@-]*[/\\]){2,}`)
		for i := range lines {
			lines[i].text = folders.ReplaceAllString(lines[i].text, " ")
		}
	}
	words := q.wordsOf(lines)
	q.chooseTerms(lines, words)
	q.findPhrases(lines, words)
	q.findSymbols(lines)
	return q
}

// wordsOf returns the telling words of each line, in lower case.
func (q *query) wordsOf(lines []questionLine) [][]string {
	words := make([][]string, len(lines))
	for i, line := range lines {
		for start, end := range terms.Words([]byte(line.text)) {
			words[i] = append(words[i], strings.ToLower(line.text[start:end]))
		}
		telling := slices.DeleteFunc(slices.Clone(words[i]), func(word string) bool {
			isSampleData := len(word) == 1 || (word[0] >= '0' && word[0] <= '9')
			return terms.IsStopWord(word) || (q.isReport && (isSampleData || namesAnyFault(word)))
		})
		if len(telling) > 0 || q.isReport {
			words[i] = telling
		}
	}
	return words
}

// chooseTerms keeps the most stressed terms. Those of the title come first, in their order.
func (q *query) chooseTerms(lines []questionLine, words [][]string) {
	index := map[string]int{}
	for i, line := range lines {
		for _, word := range words[i] {
			stem := terms.Stem(word)
			if _, known := index[stem]; !known {
				index[stem] = len(q.terms)
				q.terms = append(q.terms, term{word: word, stem: stem, inTitle: line.part == title, vague: isVague(stem)})
			}
			q.terms[index[stem]].stress += stressOf(line.part)
		}
	}
	if body := slices.IndexFunc(q.terms, func(t term) bool { return !t.inTitle }); body >= 0 {
		slices.SortStableFunc(q.terms[body:], func(a, b term) int { return cmp.Compare(b.stress, a.stress) })
	}
	q.terms = q.terms[:min(len(q.terms), maxTerms)]
}

func (q *query) findPhrases(lines []questionLine, words [][]string) {
	index := map[string]int{}
	for i, t := range q.terms {
		index[t.stem] = i
	}
	known := map[[3]int]int{}
	for i, line := range lines {
		var run []int
		for _, word := range words[i] {
			t, isTerm := index[terms.Stem(word)]
			if !isTerm {
				run = nil
				continue
			}
			run = append(run, t)
			if n := len(run); n >= 2 && run[n-2] != t {
				q.pairs[pairOf(run[n-2], t)] = true
			}
			if len(run) < 3 {
				continue
			}
			three := [3]int(run[len(run)-3:])
			if _, isKnown := known[three]; !isKnown {
				known[three] = len(q.quotes)
				q.quotes = append(q.quotes, quote{terms: three})
			}
			if line.part == message {
				q.quotes[known[three]].inMessage = true
			}
		}
	}
}

func pairOf(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

// asksFor reports whether a short question has one of the stems. A report that
// speaks of a test or an example is still about the code behind it.
func (q *query) asksFor(stems ...string) bool {
	return !q.isReport && slices.ContainsFunc(q.terms, func(t term) bool { return slices.Contains(stems, t.stem) })
}

// namesAnyFault recognises the words that every report has, and that must not lead to fix.go or bug.py.
func namesAnyFault(word string) bool {
	switch word {
	case "bug", "bugs", "fix", "fixed", "fixes", "issue", "issues":
		return true
	}
	return false
}

func isVague(stem string) bool {
	switch stem {
	case "code", "declar", "defin", terms.Stem("definition"), "explain", "find", "flow", "function", "happen", "implement", "live", "locat",
		"logic", "look", "mechan", "show", "support", "tell", "use", "usag", "work":
		return true
	}
	return false
}
