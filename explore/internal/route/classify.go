package route

import "regexp"

const (
	lookUpWords = `(?i)\b(where|find|locate|search|grep|file|symbol|usage|reference|how\s+does|read[- ]?only|explor(e|ation)|inspect)\b`
	changeWords = `(?i)\b(implement|write|edit|modify|refactor|fix|test|lint|typecheck|compile|deploy|migrate|rewrite|overhaul|redesign)\b`
)

// IsLookUp reports whether a prompt suits explore: it asks to find something, and for no change, test or build.
func IsLookUp(prompt string) bool {
	return regexp.MustCompile(lookUpWords).MatchString(prompt) && !regexp.MustCompile(changeWords).MatchString(prompt)
}
