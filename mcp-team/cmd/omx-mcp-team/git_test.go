//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/mcp-team/internal/control"
	"omx/shared/testenv"
)

func TestIntegrateChangesAllOrNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Write(".git/hooks/post-merge", "#!/bin/sh\ntouch ~/hooked\n")
	r.Write(".git/hooks/post-checkout", "#!/bin/sh\ntouch ~/hooked\n")
	r.start("plain", task{Script: "echo team >README; echo new >'né w.txt'; mkdir .omx; touch .omx/state"})
	r.wait()
	testenv.Want(t, r.team("cleanup", r.id), `/team","reason":"it has commits that the leader's HEAD lacks"`, `"removed":2`)

	r.Write("README", "mine\n")
	testenv.Want(t, r.refused("integrate", r.id), "nothing was integrated", "README")
	r.Run("git", "commit", "-qam", "Mine")
	testenv.Want(t, r.refused("integrate", r.id), "merge_conflict", "conflicts in README", "git merge omx/crew-")
	if status := r.Run("git", "status", "--short"); status != "" || r.Read("README") != "mine\n" {
		t.Errorf("the checkout changed: %s", status)
	}
	testenv.Want(t, r.team("status", r.id), `"integrated":false`, `!"integrated":true`)

	r.Write("README", "one\n")
	r.Run("git", "commit", "-qam", "Back")
	testenv.Want(t, r.team("integrate", r.id), `"integrated":true`, `"filesChanged":2`)
	testenv.Want(t, r.Read("README")+r.Read("né w.txt"), "team\nnew\n")
	testenv.Want(t, r.team("cleanup", r.id), `"removed":1`, `!"branch"`, ".omx/state")
	if _, err := os.Stat(filepath.Join(r.Home, "hooked")); err == nil {
		t.Error("a hook ran")
	}
}

func TestUnfinishedWorkIsKeptAndNeverMerged(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts = 2")
	r.start("plain",
		task{Script: "echo half >half.txt", Check: "echo 'it is not whole'; false"},
		task{Script: "rm README; mkdir README; echo whole >README/whole.txt", Check: "test ! -e half.txt"},
		task{Script: "echo last >last.txt; false"})
	testenv.Want(t, r.wait(), `"completed":1,"failed":2`, "its check failed 2 times", "it is not whole")
	testenv.Want(t, r.diary(), "check_failed", "still yours")
	r.team("integrate", r.id)
	if files := r.Run("git", "ls-files"); files != "README/whole.txt\n" {
		t.Errorf("the checkout has %q", files)
	}
	kept := decode[control.Cleaned](t, r.team("cleanup", r.id)).Kept
	if len(kept) != 2 {
		t.Fatalf("kept %+v", kept)
	}
	testenv.Want(t, r.Run("git", "show", kept[0].Branch+":half.txt", kept[1].Branch+":last.txt"), "half\nlast\n")
}

func TestCleanupKeepsAWorktreeWithUncommittedChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("plain", task{Script: "echo half >half.txt; touch ~/began; sleep 300"})
	r.untilBegun()
	kept := decode[control.Cleaned](t, r.team("cleanup", r.id, "--grace-ms", "0")).Kept
	testenv.Want(t, r.Read(filepath.Join(kept[0].Worktree, "half.txt"))+kept[0].Reason, "half\n", "uncommitted changes: half.txt")
	testenv.Want(t, r.team("status", r.id), `"worktree":"`+kept[0].Worktree)
}

func TestOutsideGitWorkersShareTheFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Project = filepath.Join(r.Home, `odd #{name} 'é"; $x`)
	r.Write("old.txt", "old\n")
	testenv.Want(t, r.start("plain", task{Script: "cp old.txt new.txt", Check: "test -s new.txt"}), "no git repository")
	testenv.Want(t, r.wait(), `"status":"completed"`, "!integrated")
	testenv.Want(t, r.Read("new.txt"), "old")
	testenv.Want(t, r.refused("integrate", r.id), "edited it directly")
}

func TestCleanupLetsASlowCheckoutFinish(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Run("git", "config", "filter.slow.smudge", "touch ~/began; sleep 5; cat")
	r.Write(".git/info/attributes", "README filter=slow\n")
	r.start("plain plain", task{Script: "true"})
	r.untilBegun()
	testenv.Want(t, r.team("cleanup", r.id, "--grace-ms", "0"), "!kept")
	testenv.Want(t, r.Run("git", "worktree", "list")+r.Run("git", "branch"), "!worker")
}

func TestALeaderInsideTmuxKeepsItsPaneAndItsSettings(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Write(filepath.Join(r.Home, ".tmux.conf"), "set -g base-index 1\nsetw -g pane-base-index 1\nset -g renumber-windows on\n"+
		"set -g default-command false\nset -g synchronize-panes on\nset -g no-such-option on\n")
	r.Write(filepath.Join(r.Home, "lead"), "#!/bin/sh\nfor step in 'start crew --agent plain --task true' 'wait crew' 'cleanup crew'; do\n"+
		"omx-mcp-team $step; done >~/said 2>&1; mv ~/said ~/done; exec cat\n")
	r.Run("tmux", "new-session", "-d", "-s", "leader", filepath.Join(r.Home, "lead"))
	r.until("led", func() bool { _, err := os.Stat(filepath.Join(r.Home, "done")); return err == nil })
	testenv.Want(t, r.Read(filepath.Join(r.Home, "done")), `"status":"completed"`, `"attempted":2,"succeeded":2`)
	if panes := r.Run("tmux", "list-panes", "-a", "-F", "#{session_name} #{remain-on-exit}"); panes != "leader off\n" {
		t.Errorf("the panes are %q", panes)
	}
}

func TestATeamOutlivesATmuxThatExitsUnattached(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Write(filepath.Join(r.Home, ".tmux.conf"), "set -s exit-unattached on\nset -g destroy-unattached on\n")
	r.start("plain", task{Script: "true"})
	testenv.Want(t, r.wait(), `"status":"completed"`, `"supervisor":"alive"`)

	// The server of a person who is attached keeps the setting.
	r.Run("tmux", "new-window", "-d", "env", "-u", "TMUX", "tmux", "attach")
	r.until("attached", func() bool { return r.Run("tmux", "list-clients") != "" })
	r.Run("tmux", "set", "-s", "exit-unattached", "on")
	r.team("start", "second", "--agent", "plain", "--task", "true")
	testenv.Want(t, r.Run("tmux", "show", "-s", "exit-unattached"), "exit-unattached on")
}

func TestCleanupClosesOnlyItsOwnPanes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("dawdles dawdles", task{Script: "true"}, task{Script: "true"})
	r.untilIdle()
	supervisor := r.pane("supervisor").PID
	r.Run("tmux", "kill-server")
	r.until("ended", func() bool { return !testenv.IsRunning(supervisor) })
	r.until("had a new server", func() bool {
		return r.Command("tmux", "new-session", "-d", "-s", r.job().Session(), "cat").Run() == nil
	})
	r.Run("tmux", "new-window", "-n", "worker-1", "cat", ";", "new-window", "-n", "hud", "cat")

	r.team("cleanup", r.id, "--grace-ms", "3000")
	if panes := strings.Fields(r.Run("tmux", "list-panes", "-a", "-F", "#{pane_id}")); strings.Join(panes, " ") != "%0 %1 %2" {
		t.Errorf("the panes are %v", panes)
	}
	testenv.Want(t, r.team("status", r.id), `"status":"failed"`, `"supervisor":"ended"`)
}
