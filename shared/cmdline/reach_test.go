package cmdline

import (
	"slices"
	"strings"
	"testing"

	"omx/shared/proc"
)

// No launcher hides a command that is found without it.
func FuzzReach(f *testing.F) {
	f.Add("git push; env -S 'rm -rf a'")
	f.Add(`timeout -s KILL 5 bash -lc "a | xargs -n1 b $(c)"`)
	f.Fuzz(func(t *testing.T, script string) {
		var plain, wrapped Reach
		plain.AddScript(script)
		wrapped.AddScript("nice -n 5 sh -c " + proc.Quote(" "+script))
		if plain.Limit != nil || wrapped.Limit != nil || plain.Unread != nil || wrapped.Unread != nil {
			return
		}
		for _, argv := range plain.Commands {
			if !slices.ContainsFunc(wrapped.Commands, func(found []string) bool { return slices.Equal(found, argv) }) {
				t.Errorf("%q is not among %q", strings.Join(argv, " "), wrapped.Commands)
			}
		}
	})
}
