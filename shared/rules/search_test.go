package rules

import (
	"slices"
	"strings"
	"testing"

	"omx/shared/proc"
)

// No launcher hides a command that is found without it.
func FuzzSearch(f *testing.F) {
	f.Add("git push; env -S 'rm -rf a'")
	f.Add(`timeout -s KILL 5 bash -lc "a | xargs -n1 b $(c)"`)
	f.Fuzz(func(t *testing.T, script string) {
		var plain, wrapped search
		plain.script(script, 0)
		wrapped.script("nice -n 5 sh -c "+proc.Quote(" "+script), 0)
		if plain.tooLarge || wrapped.tooLarge || plain.unread != nil || wrapped.unread != nil {
			return
		}
		for _, argv := range plain.commands {
			if !slices.ContainsFunc(wrapped.commands, func(found []string) bool { return slices.Equal(found, argv) }) {
				t.Errorf("%q is not among %q", strings.Join(argv, " "), wrapped.commands)
			}
		}
	})
}
