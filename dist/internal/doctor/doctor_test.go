package doctor

import (
	"strings"
	"testing"

	"omx/dist/internal/product"
)

func TestAMissingProgramIsAProblemUnlessOptional(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	var out strings.Builder
	c := new(checkup)
	c.checkProgram("team", product.Program{Name: "rg", Purpose: "to search faster", Install: "install ripgrep", Optional: true})
	c.checkProgram("team", product.Program{Name: "tmux", Purpose: "to run workers", Install: "install tmux"})

	c.pass("team", "all is well")
	c.Print(&out, false)

	const want = `PROBLEM  team: tmux is not on PATH, and is needed to run workers
         fix: install tmux
note     team: rg is not on PATH, and is needed to search faster: install ripgrep
1 problem found. 1 check passed; --verbose lists them.
`
	if out.String() != want || !c.HasProblems() {
		t.Errorf("got:\n%s", &out)
	}
}
