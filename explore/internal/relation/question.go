// Package relation answers the questions that a ranking cannot: what calls a
// function, which tests cover it, and how control flows through it.
package relation

import (
	"regexp"
	"strings"
)

// Kind is what a question wants to know.
type Kind int

// The kinds of question.
const (
	Callers Kind = iota + 1
	Tests
	Flow
)

// Question is a question about a relation.
type Question struct {
	Kind Kind
	// Symbol is a name, perhaps after its type or module. For Flow it is empty
	// if the question describes its subject in words.
	Symbol string
}

// name returns the symbol without its type or module.
func (q Question) name() string { return q.Symbol[strings.LastIndexAny(q.Symbol, ".:#")+1:] }

// symbolPattern matches a name as people write it in a sentence: "the `Cart.Total()` method".
const symbolPattern = "(?:the )?(?:(?:function|method|class|type) )?[`'\"]?" +
	`([\pL_$][\pL\pN_$]*(?:(?:\.|::|#)[\pL_$][\pL\pN_$]*)*)(?:\(\))?` + "[`'\"]?(?: (?:function|method|class|type))?"

// Parse returns the relation that a short English question asks for.
func Parse(text string) (Question, bool) {
	const longest = 200
	text = strings.TrimRight(strings.Join(strings.Fields(text), " "), "?.! ")
	if len(text) > longest || !strings.Contains(text, " ") {
		return Question{}, false
	}
	const show = `(?:(?:find|list|show)(?: me)? )?(?:all )?(?:the )?`
	forms := []struct {
		kind    Kind
		hint    string // spares most questions the compiling of the pattern
		pattern string // X stands for the symbol
	}{
		{Tests, "test", `(?:which|what|do any|are there(?: any)?) (?:\w+ )?tests? (?:that )?(?:cover|exercise|test|call|use|check|touch|for|of)s? X`},
		{Tests, "test", show + `tests (?:for|of|covering|that cover) X`},
		{Tests, "tested", `(?:where |how )?is X tested`},
		{Flow, "call", `what(?: functions)? does X call`},
		{Flow, "call", show + `(?:callees|call (?:chain|graph|flow|path)) (?:of|for|from) X`},
		{Flow, "flow", `how (?:does|do) (?:control flow through )?X(?: flow(?: through .*)?)?`},
		{Flow, "flow", show + `(?:control )?flow (?:of|through) X`},
		{Callers, "", `(?:what|who|(?:what|which) \w+) (?:call|use|invoke|reference)s? X`},
		{Callers, "", show + `(?:callers|calls|call sites|uses|usages|references) (?:of|to|for) X`},
		{Callers, "where", `where (?:is|are|does|do) X (?:get |being )?(?:called|used|invoked|referenced)(?: from)?`},
	}
	const anywhere = `(?: in (?:this|the) (?:repo|repository|project|codebase|code))?`
	lower := strings.ToLower(text)
	for _, form := range forms {
		if !strings.Contains(lower, form.hint) {
			continue
		}
		pattern := "(?i)^" + strings.Replace(form.pattern, "X", symbolPattern, 1) + anywhere + "$"
		if groups := regexp.MustCompile(pattern).FindStringSubmatch(text); groups != nil {
			return Question{form.kind, groups[1]}, true
		}
	}
	return Question{Kind: Flow}, strings.Contains(lower+" ", " flow ") || strings.Contains(lower+" ", " flows ")
}
