package stale

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"omx/mcp-memory/internal/entry"
	"omx/shared/testenv"
)

func TestALargeProjectIsNotSearchedInAHurry(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("HOME", env.Home)
	t.Setenv("XDG_CACHE_HOME", env.Home)
	for i := range 150 { // long names make a large index from few files
		env.Write(fmt.Sprint(strings.Repeat("x", 240), i), "")
	}
	env.Write("cart.go", "func roundCents() {}\n")
	env.Run("git", "add", "-A")
	env.Run("git", "commit", "-qm", "Start")
	note := &entry.Entry{Text: "See roundCents"}
	check := func(inHurry, wantSkipped bool, want ...string) {
		t.Helper()
		finder := Finder{Root: env.Project, InHurry: inHurry}
		if got := finder.Missing([]*entry.Entry{note})[note]; !slices.Equal(got, want) || finder.Skipped != wantSkipped {
			t.Errorf("got %q, skipped: %v; want %q, %v", got, finder.Skipped, want, wantSkipped)
		}
	}
	check(true, true)
	check(false, false)
	check(true, false) // it knows the file to look in
	env.Write("cart.go", "func roundCentsUp() {}\n")
	check(true, true)
	check(false, false, "roundCents")
	check(true, true, "roundCents")
}
