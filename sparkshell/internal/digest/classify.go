package digest

import (
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/weight"
)

// causes tells a kind of failure from the words of its evidence, in lower case.
var causes = []struct {
	classification string
	signs          []string
}{
	{"auth_error", []string{
		"unauthorized", "authentication failed", "authentication required", "permission denied (publickey", "bad credentials",
		"invalid api key", "http 401", "http 403", "403 forbidden", "e401", "eneedauth", "could not read username",
	}},
	{"type_error", []string{
		"typeerror", "type error", "error ts", "mismatched types", "incompatible type", "not assignable to", "cannot use ",
		"cannot implicitly convert", "cannot convert",
	}},
}

func classify(findings []evidence.Finding, testsFailed bool) string {
	if testsFailed {
		return "test_failure"
	}
	for _, cause := range causes {
		for _, f := range findings {
			for _, q := range f.Quotes {
				if f.Section == evidence.Failures && q.Worth >= weight.Essential && has.Part(strings.ToLower(q.Text), cause.signs...) {
					return cause.classification
				}
			}
		}
	}
	return "unknown"
}
