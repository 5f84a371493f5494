package format

import (
	"regexp"
	"testing"
)

// The expressions are compiled only when an output calls for them, so nothing
// else would notice a broken one.
func TestEveryRuleCompiles(t *testing.T) {
	for _, r := range rules {
		if r.start.hint == "" {
			t.Errorf("%s has no hint, and would run on every line", r.start.pattern)
		}
		for _, e := range []expr{r.start, r.stop, r.opener, r.after, r.caption} {
			if _, err := regexp.Compile(e.pattern); err != nil {
				t.Error(err)
			}
		}
	}
}
