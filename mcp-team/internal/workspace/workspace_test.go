package workspace

import (
	"testing"

	"omx/mcp-team/internal/repo"
)

func TestAFrozenInventoryOpensWhole(t *testing.T) {
	inv, err := Workspace{Worktree: repo.Worktree{Dir: "testdata/v1/worker-1"}}.inventory()
	if err != nil || !inv.supplies(".env") || inv.Setup[".env"][0] != 6 || len(inv.Setup) != 2 || inv.Saved["run.log"][0] != 4 {
		t.Errorf("got %+v, %v", inv, err)
	}
}

func TestReplacePathsLeavesOtherFoldersAlone(t *testing.T) {
	for text, want := range map[string]string{
		"#!/srv/shop/.venv/bin/python\n":      "#!/new/.venv/bin/python\n",
		`{'shop': '/srv/shop'}`:               `{'shop': '/new'}`,
		"/srv/shop/a:/srv/shop/b":             "/new/a:/new/b",
		"file:///srv/shop":                    "file:///new",
		"/srv/shop-old /srv/shop.bak/a":       "/srv/shop-old /srv/shop.bak/a",
		"/mnt/srv/shop /srv/shop/../lib/file": "/mnt/srv/shop /srv/shop/../lib/file",
	} {
		if got := replacePaths(text, "/srv/shop", func(below string) string { return "/new" + below }); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
