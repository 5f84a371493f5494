//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/team"
	"omx/shared/testenv"
)

// racing returns two tasks that start from the same commit. The second is reported once the first is merged.
func racing(first, second string) []task {
	return []task{
		{Owner: "worker-2", Script: awaitFile("began") + first},
		{Owner: "worker-1", Script: second + "; touch ~/began; until git log --branches=*/team --format=%s | grep -q 'Task 1'; do sleep 0.05; done"},
	}
}

func TestAConflictGoesBackToItsWorker(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	tasks := append(racing("echo left >>README", "echo right >>README; echo 2 >two"), task{Script: "cp README copy", BlockedBy: []string{"2"}})
	r.start("plain plain", tasks...)
	testenv.Want(t, r.wait(), `"status":"completed"`, "!conflicts")
	testenv.Want(t, r.diary(), `"error":"merge_conflict","detail":"the task is still yours`, `"conflicts":["README"]`)
	testenv.Want(t, r.team("integrate", r.id), `"checked":false`, "No check has run")
	testenv.Want(t, r.Read("copy")+r.Read("two"), "one\nright\nleft\n2\n")
	testenv.Want(t, r.team("cleanup", r.id), "!kept")
}

func TestMarkersAreNeverMergedAndTheWorkCanBeMergedByHand(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("stubborn plain", append(racing("echo left >README", "echo right >README"), task{Script: "true", BlockedBy: []string{"2"}})...)
	testenv.Want(t, r.wait(), `"completed":1,"failed":2`, `"conflicts":["README"],"integrated":false,"branch":"omx/crew-`, "which failed")
	if diary := r.diary(); strings.Count(diary, "still yours") != 2 || !strings.Contains(diary, "unresolved_conflict") {
		t.Errorf("the worker's diary is %s", diary)
	}
	r.team("integrate", r.id)
	kept := r.job().Repo.Prefix + "kept-task-2"
	testenv.Want(t, r.Read("README")+r.Run("git", "show", kept+":README"), "left\nright\n", "!<<<")
	r.Run("git", "merge", "-q", "-Xtheirs", "--no-edit", kept)
	testenv.Want(t, r.team("status", r.id), `"conflicts":["README"],"integrated":true`)
}

func TestTheChecksRunOnTheMergedCommit(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"of completed tasks": nil, "of the team": {"--check", "true", "--check", "sh -e all.sh"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "")
			r.commit("lib.sh", "add() { :; }\n", "use1.sh", ". ./lib.sh; add\n", "all.sh", "for use in use*.sh; do sh -e $use; done\n")
			// The second worker runs its script again after the refusal, and by then has the team's work.
			tasks := racing("echo 'sum() { :; }' >lib.sh; echo '. ./lib.sh; sum' >use1.sh", "cp use1.sh use2.sh")
			if flags == nil {
				tasks[0].Check = "sh -e all.sh"
			}
			r.startWith(flags, "plain plain", tasks...)
			testenv.Want(t, r.wait(), `"status":"completed"`)
			testenv.Want(t, r.diary(), "The team's check `sh -e all.sh` failed", "add: not found", "merged with the team's")
			testenv.Want(t, r.team("integrate", r.id), `"checked":true`, "passed on exactly these files")
			testenv.Want(t, r.Read("use2.sh"), "sum")
		})
	}
}

func TestEachCheckGetsAFreshCheckout(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts = 1")
	r.commit(".gitignore", "*.log\nnode_modules/\n")
	r.Write("node_modules/ms/index.js", "one\n")
	const litters = "mkdir empty node_modules/new; test ! -e x.log; touch x.log cover.out; grep -qx one README; echo spoilt >README"
	r.start("plain",
		task{Script: "echo a >a", Check: litters},
		task{Script: "echo b >b", Check: litters + "; grep -qx one node_modules/ms/index.js; echo spoilt >node_modules/ms/index.js"},
		task{Script: "echo c >c", Check: "test -e cover.out"},
		task{Script: "mkdir data; echo GET >data/access.log; echo d >d", Check: "cat data/access.log | wc -l"},
		task{Script: "echo e >e", Check: "cd " + r.Project + " && test -e e"})
	testenv.Want(t, r.wait(), `"completed":3,"failed":2`, `"taskId":"3","status":"failed"`, `"taskId":"4","status":"failed"`)
	testenv.Want(t, r.diary(), "lacks these files that cannot be committed", "data/access.log")
	testenv.Want(t, r.Run("git", "ls-tree", "--name-only", r.branch()), ".gitignore\nREADME\na\nb\ne\n")
}

func TestCommitsMadeByHandOnTheTeamBranchAreKept(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	own := strings.TrimSpace(r.Run("git", "branch", "--show-current"))
	r.start("plain", task{Script: "echo bug >work", Check: "test -e work"}, task{Script: awaitFile("go") + "echo 2 >two"})
	r.until("merged", func() bool { return r.Command("git", "show", r.branch()+":work").Run() == nil })
	r.Run("git", "switch", "-q", r.branch())
	r.commit("work", "fixed\n")
	r.Write(filepath.Join(r.Home, "go"), "")
	r.wait()
	if status := r.Run("git", "status", "--short"); status != "" {
		t.Errorf("the branch moved under the checkout: %s", status)
	}
	r.commit("late", "late\n")
	r.Run("git", "switch", "-q", own)
	testenv.Want(t, r.team("integrate", r.id), `"integrated":true`, `"checked":false`, "made by hand")
	testenv.Want(t, r.Read("work")+r.Read("two")+r.Read("late"), "fixed\n2\nlate\n")
	testenv.Want(t, r.team("cleanup", r.id), "!kept")
}

func TestIntegrateStaysOnItsBranchAndKnowsWorkMergedByHand(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Run("git", "branch", "release")
	r.Run("git", "switch", "-qc", "feature")
	r.commit("unreleased", "x\n")
	r.start("plain", task{Script: "echo team >>README; echo new >new", Check: "true"})
	r.wait()

	r.Run("git", "switch", "-q", "release")
	refusal := r.refused("integrate", r.id)
	testenv.Want(t, refusal, "other_branch", "started from feature, which has commits that release lacks")
	testenv.Want(t, r.team("status", r.id), `!"integrated":true`)
	_, advice, _ := strings.Cut(refusal, "run: ")
	advice, _, _ = strings.Cut(advice, `"`)
	r.Run("sh", "-c", advice+" && git commit -qm 'By hand'")
	testenv.Want(t, r.team("status", r.id), `!"integrated":false`)

	r.Run("git", "switch", "-q", "feature")
	r.commit("README", "zero\none\n")
	testenv.Want(t, r.team("status", r.id), `!"integrated":true`)
	r.Run("git", "merge", "-q", "--squash", r.branch())
	r.Run("git", "commit", "-qm", "Squashed")
	testenv.Want(t, r.team("status", r.id), `!"integrated":false`)
	r.commit("README", "zero\none\nedited since\n")
	testenv.Want(t, r.team("integrate", r.id), `"integrated":true`, `"filesChanged":0`, `"checked":false`, "your own changes")
	testenv.Want(t, r.team("cleanup", r.id), `/team","reason":"HEAD has its work, but no other branch has its commits"`)
}

func TestCleanupKeepsTheLastBranchOfWork(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("plain", task{Script: "echo a >a"}, task{Script: "git checkout -q --detach; echo b >b; git add b; git commit -qm B; false"})
	r.wait()
	r.Run("git", "switch", "-q", "--detach", r.branch())
	r.team("cleanup", r.id)
	testenv.Want(t, r.Run("git", "log", "--branches", "--format=%s"), "Task 1", "B\n")
	testenv.Want(t, r.Run("git", "branch"), r.branch())
}

func TestFilesThatNoCommitHoldsAreNamedAndSaved(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.commit(".gitignore", "*.log\nout/\nnode_modules/\n.cache/\n")
	r.Write("node_modules/ms/index.js", "original\n")
	r.Write("node_modules/ms/other.js", "")
	r.start("plain",
		task{Script: "echo a >a; mkdir -p .omx/plans __pycache__ .cache; echo plan >.omx/plans/p.md; echo GET >\"$(printf 'caf\\351.log')\"; " +
			"echo patched >>node_modules/ms/index.js; touch __pycache__/a.pyc .cache/CACHEDIR.TAG"},
		task{Script: "mkdir out; for i in $(seq 50); do echo $i >out/$i; done; echo second >two.log"})
	result := decode[control.Status](t, r.wait()).Result.TaskResults
	testenv.Want(t, strings.Join(result[0].LeftOut, " "), ".omx/plans/p.md", "caf", "node_modules/ms/index.js", "!other.js", "!pyc", "!.cache")
	if got := strings.Join(result[1].LeftOut, ", "); got != "out/ (50 files), two.log" {
		t.Errorf("the second task left out %s", got)
	}
	testenv.Want(t, r.diary(), "noted", `"left_out":[`, "two.log")
	r.Write(filepath.Join(r.job().WorkDir("worker-1"), "late.log"), "late\n")
	testenv.Want(t, r.team("integrate", r.id), `"integrated":true`, `"filesChanged":1`, "No commit has .omx/plans/p.md")
	testenv.Want(t, r.team("cleanup", r.id), "p.md", "late.log", `!"worktree"`)

	first, second := result[0].Saved, result[1].Saved
	testenv.Want(t, r.Read(first+"/caf\xe9.log")+r.Read(first+"/node_modules/ms/index.js")+r.Read(second+"/out/50")+r.Read(second+"/late.log"),
		"GET\noriginal\npatched\n50\nlate\n")
	testenv.Want(t, r.Read("node_modules/ms/index.js"), "!patched")
}

func (r *rig) addSubmodule() {
	r.Run("sh", "-ec", `git init -q ~/inner; echo y >~/inner/y; git -C ~/inner add .; git -C ~/inner commit -qm Y
		git init -q ~/lib; cd ~/lib; echo x >x; git -c protocol.file.allow=always submodule -q add ~/inner inner; git add .; git commit -qm X
		cd ~/project; git -c protocol.file.allow=always submodule -q add ~/lib lib
		git -c protocol.file.allow=always submodule -q update --init --recursive; git commit -qm Lib`)
}

func TestWorkInASubmoduleIsIntegratedOnlyWhenTheCheckoutHasIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.addSubmodule()
	r.start("plain",
		task{Script: "echo fix >lib/fix; echo use >use", Check: "test -s lib/inner/y && test ! -e lib/fix"},
		task{Script: "test ! -e lib/fix && cd lib && echo z >x && git commit -qam Z", Check: "grep -q z lib/x"})
	testenv.Want(t, r.wait(), `"status":"completed"`, `"leftOut":["lib/fix"]`)
	testenv.Want(t, r.team("integrate", r.id), `"integrated":false`, "lacks work in a submodule", "git submodule update")
	testenv.Want(t, r.team("cleanup", r.id), "commits in the submodule lib", "lib/fix", `!"worktree"`)
	testenv.Want(t, r.team("status", r.id), `!"integrated":true`)

	r.Run("git", "submodule", "update", "--no-fetch")
	testenv.Want(t, r.Read("lib/x")+r.team("status", r.id), "z\n", `/team","integrated":false`)
	r.Write("lib/fix", "fix\n")
	testenv.Want(t, r.team("status", r.id), `!"integrated":false`)
}

func TestATaskResumesWithItsFilesAfterAReboot(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts = 1\nmax_restarts = 0")
	r.start("plain", task{Script: "test -e ~/began || { echo hours >big; touch ~/began; sleep 300; }", Check: "test -s big"})
	r.untilBegun()
	j := r.job()
	r.Run("tmux", "kill-server")
	r.until("ended", func() bool { return !j.IsSupervised() })
	testenv.Want(t, r.wait(), `"status":"completed"`)
	testenv.Want(t, r.diary(), "told An earlier attempt ended (the machine or tmux was restarted)")
}

func TestAnotherWorkerResumesATaskWithAllItsFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_restarts = 0")
	r.commit(".gitignore", "*.log\n")
	r.start("plain", task{Script: "test -e ~/began || { echo hours >big; echo notes >n.log; git rm -q README; touch ~/began; sleep 300; }; cp n.log seen"})
	r.untilBegun()
	testenv.Want(t, r.team("status", r.id), `"ageSeconds":`, `"diffstat":{"files":2,"added":1,"deleted":1}`)
	testenv.Want(t, r.team("add-worker", r.id), `"workers":["worker-2"]`)
	r.kill("worker-1")
	testenv.Want(t, r.wait(), `"status":"completed"`)
	r.team("integrate", r.id)
	testenv.Want(t, r.Run("ls")+r.Read("seen"), "big\nseen\nnotes\n", "!README")
	testenv.Want(t, r.Read(filepath.Join(r.Home, "worker-2.diary")), "told An earlier attempt ended (worker-1 stopped")
}

func TestCancelAndRetry(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("plain",
		task{Script: "echo try >>tries; test -e ~/mended"},
		task{Script: "echo half >half; touch ~/began; " + awaitFile("mended")},
		task{Script: "cp tries copy", BlockedBy: []string{"1"}},
		task{Script: "true", BlockedBy: []string{"2"}})
	r.untilBegun()
	testenv.Want(t, r.team("cancel", r.id, "2"), `"task_ids":["2","4"]`)
	testenv.Want(t, r.team("glance"), "crew: failed, 0 of 4 tasks completed; `omx-mcp-team status crew` says why")
	testenv.Want(t, r.refused("retry", r.id, "3"), "waits for task 1")
	testenv.Want(t, r.refused("cancel", r.id, "1"), "failed already")
	r.Write(filepath.Join(r.Home, "mended"), "")
	testenv.Want(t, r.team("retry", r.id), `"task_ids":["1","3"]`)
	testenv.Want(t, r.wait(), `"completed":2,"failed":2`, `"summary":"it was cancelled","integrated":false,"branch":`)
	testenv.Want(t, r.diary(), "read Task 2 is cancelled")
	testenv.Want(t, r.Run("git", "show", r.branch()+":copy")+r.Run("git", "ls-tree", "--name-only", r.branch()), "try\ntry\n", "!half")

	testenv.Want(t, r.team("retry", r.id, "2"), `"task_ids":["2","4"]`)
	r.untilBoard("completed", func(b team.Board) bool { return b.Status() == team.Completed })
	r.team("cleanup", r.id, "--grace-ms", "0")
	if glance := r.team("glance"); glance != "" {
		t.Errorf("a team that is cleaned up shows as %q", glance)
	}
	log := r.job().Store.Path()
	testenv.Must(t, os.WriteFile(log, []byte(strings.Replace(r.Read(log), "did it", "hid it", 1)), 0o600))
	testenv.Want(t, r.refused("verify", r.id), "it was edited")
}
