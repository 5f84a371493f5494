package doctor

import (
	"strings"
	"testing"

	"omx/dist/internal/product"
)

func TestAMissingProgramIsAProblemUnlessOptional(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	var out strings.Builder
	c := &checkup{out: &out}
	c.checkProgram("team", product.Program{Name: "rg", Purpose: "to search faster", Install: "install ripgrep", Optional: true})
	c.checkProgram("team", product.Program{Name: "tmux", Purpose: "to run workers", Install: "install tmux"})

	const want = `note     team: rg is not on PATH, and is needed to search faster: install ripgrep
PROBLEM  team: tmux is not on PATH, and is needed to run workers
         fix: install tmux
`
	if out.String() != want || c.problems != 1 {
		t.Errorf("%d problems:\n%s", c.problems, &out)
	}
}
