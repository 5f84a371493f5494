package gitignore

import (
	"strings"
	"testing"
)

func FuzzRules(f *testing.F) {
	f.Add("!/a/**/[!b-]*\\ \n/\n", "a/b/c")
	f.Fuzz(func(t *testing.T, text, path string) {
		rules := (*Rules)(nil).with(parseRules(text+"\n!*"), 0)
		if rules.Ignores(strings.Split(path, "/"), true) {
			t.Error("the last rule did not win")
		}
	})
}
