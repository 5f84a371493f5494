//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"omx/shared/testenv"
)

func TestWorktreesGetDependenciesThatLeadToTheirOwnCode(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts = 1")
	r.Link("python3")
	r.commit(".gitignore", "node_modules/\n", "packages/lib/index.js", "old\n", "src/shop.py", "NAME = 'old'\n", "tools/tool.py", "NAME = 'old'\n")
	r.Run("sh", "-ec", `mkdir -p node_modules packages/lib/node_modules/ms; touch packages/lib/node_modules/ms/index.js
		ln -s ../packages/lib node_modules/near; ln -s $PWD/packages/lib node_modules/far
		python3 -m venv --without-pip env; echo '*' >env/.gitignore; echo $PWD/src >$(echo env/lib/python*/site-packages)/shop.pth
		printf '#!%s/env/bin/python\nimport shop; print(shop.NAME)\n' $PWD >env/bin/shop; chmod +x env/bin/shop
		python3 -m venv --without-pip ~/outside; echo $PWD/tools >$(echo ~/outside/lib/python*/site-packages)/tool.pth`)
	r.Vars = append(r.Vars, "PATH="+r.Path("env/bin")+":"+r.Bin+":"+binDir+":/usr/bin:/bin", "CONDA_PREFIX="+r.Home+"/outside")
	const isNew = `test -e packages/lib/node_modules/ms/index.js && grep -q new node_modules/near/index.js && grep -q new node_modules/far/index.js &&
		test "$(shop)" = new && ~/outside/bin/python -c 'import tool; assert tool.NAME == "new"'`
	edit := `echo new >packages/lib/index.js; echo "NAME = 'new'" | tee src/shop.py >tools/tool.py; : >.gitignore; git add -A; `
	testenv.Want(t, r.start("plain", task{Script: edit + isNew, Check: isNew}), "!warnings")
	testenv.Want(t, r.wait(), `"status":"completed"`, "!leftOut")
	testenv.Want(t, r.Run("git", "ls-tree", "-r", "--name-only", r.branch()), "!node_modules", "!env/", "!pyc")
	testenv.Want(t, r.Run("env/bin/shop")+r.Read("node_modules/far/index.js"), "old\nold\n")
	testenv.Want(t, r.team("cleanup", r.id), "!saved", `!"worktree"`)
}

func TestCopyAndSetup(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts = 1")
	r.Write(".env", "KEY=1\n")
	for path, cause := range map[string]string{"missing": "no such file", "README": "git tracks it", "../bin": "not among the files", ".git/config": "not among the files"} {
		testenv.Want(t, r.refused("start", "crew", "--agent", "plain", "--task", "x", "--copy", path), cause)
	}
	const check = "grep -qx KEY=1 .env && cmp README gen/README && echo KEY=2 >.env && rm gen/README"
	started := r.startWith([]string{"--copy", ".env", "--setup", "mkdir gen && cp README gen", "--check", check}, "plain",
		task{Script: "test -e .env && test -e gen/README && echo two >README", Check: check + " # too"}, task{Script: "echo b >b"})
	testenv.Want(t, started, "!warnings")
	testenv.Want(t, r.wait(), `"status":"completed"`, "!leftOut")
	testenv.Want(t, r.Run("git", "ls-tree", "-r", "--name-only", r.branch())+r.Read(".env"), "README\nb\nKEY=1\n", "!gen", "!.env")
	testenv.Want(t, r.team("cleanup", r.id), "!saved", `!"worktree"`)
}

func TestAWorkersEditOfAFileFromTheSetupIsWork(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.startWith([]string{"--setup", "echo made >lock"}, "plain plain", racing("echo edited >lock; echo a >>README", "echo b >>README")...)
	testenv.Want(t, r.wait(), `"status":"completed"`)
	testenv.Want(t, r.Run("git", "show", r.branch()+":lock"), "edited")
}

func TestASetupThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_restarts = 0")
	r.startWith([]string{"--setup", "echo no registry; false"}, "plain", task{Script: "true"})
	testenv.Want(t, r.wait(), `"status":"failed"`, "the setup command failed (exit 1): no registry")
}

func TestStartWarnsOfACheckThatNeedsTheCheckoutsOwnFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.commit(".gitignore", "*.cfg\n", "test.sh", "touch litter; cat local.cfg\n")
	r.Write("local.cfg", "")
	r.Write("other.cfg", "")
	r.start("claude", task{Script: "x", Check: "sh test.sh"}, task{Script: "x", Check: "test -e new"}, task{Script: "x", Check: "true"})
	r.until("tried the checks", func() bool { facts, _ := r.job().Facts(); return facts.Tried })
	testenv.Want(t, r.team("status", r.id), "`sh test.sh` passes with the files of your checkout", "lacks local.cfg;", "!test -e new", "!`true`")
	if _, err := os.Stat(filepath.Join(r.Project, "litter")); err == nil {
		t.Error("a check ran in the checkout")
	}
}

func TestStartWarnsOfATeamCheckThatCannotPass(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Link("node")
	r.Write(filepath.Join(r.Bin, "codex"), "#!/bin/sh\n[ \"$1\" = sandbox ] || exec cat\nexec "+testenv.Require(t, "codex")+" \"$@\"\n")
	r.startWith([]string{"--check", "touch ~/outside", "--check", "echo broken; false", "--check", "true"}, "codex", task{Script: "x"})
	r.until("tried the checks", func() bool { facts, _ := r.job().Facts(); return facts.Tried })
	testenv.Want(t, r.team("status", r.id), "`touch ~/outside` needs more than the workers' sandbox allows", "before any work, so no task is merged unless it mends that: broken", "!`true`")
}
