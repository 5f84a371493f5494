//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/team"
	"omx/runtimecore/store"
	"omx/shared/testenv"
)

var (
	soakTasks = flag.Int("team.tasks", 16, "the number of tasks in the seeded run; the full one has 100")
	soakSeed  = flag.Uint64("team.seed", 1, "the seed of that run")
)

// soakCheck fails on a conflict marker, and on two tasks that have taken the same port.
// Each passes it alone, so only a check of the merge can tell.
const soakCheck = `! grep -rq '^[<>=]\{7\}' log* && test -z "$(cat ports/* | sort | uniq -d)" && touch litter`

// soakTask appends to a log that others append to. On its first run it adds a file that is
// different each time, which is lost if the task ever starts again without its files.
func soakTask(random *rand.Rand, number int) task {
	script := fmt.Sprintf(`test -e work/%[1]d || { echo "%[1]d $$" >~/%[1]d.$$; echo "%[1]d $$" >work/%[1]d; cat ~/%[1]d.$$ >>~/written; }
		grep -qx 'task %[1]d' log%[2]d || echo 'task %[1]d' >>log%[2]d; `, number, random.IntN(4))
	switch random.IntN(8) {
	case 0, 1: // it takes another port if the team's work shows that its first is taken
		script += fmt.Sprintf("if grep -qx 'port %[2]d' $(ls ports/* | grep -vx ports/%[1]d); then echo own%[1]d; else echo port %[2]d; fi >ports/%[1]d", number, random.IntN(3))
	case 2:
		script += fmt.Sprintf("echo ignored %[1]d >%[1]d.tmp; echo ignored %[1]d >>~/written", number)
	case 3:
		script += fmt.Sprintf("echo '=======' >log-broken-%d", number)
	}
	return task{Script: script}
}

func TestTheBranchStaysGreenAndNothingIsLostWhateverIsKilled(t *testing.T) {
	t.Parallel()
	const workers = 8
	count, random := *soakTasks, rand.New(rand.NewPCG(*soakSeed, 2))
	r := newRig(t, "max_attempts = 6\nmax_restarts = 1000")
	r.commit(".gitignore", "*.tmp\n", "work/0", "", "ports/0", "", "log0", "", "log1", "", "log2", "", "log3", "")
	tasks, broken := make([]task, count), 0
	for i := range tasks {
		tasks[i] = soakTask(random, i+1)
		broken += strings.Count(tasks[i].Script, "log-broken")
	}
	r.startWith([]string{"--check", soakCheck}, strings.Repeat("plain ", workers), tasks...)
	j, killed := r.job(), make(map[bool]int)
	ended := func(board team.Board) int { return board.Counts().Completed + board.Counts().Failed }
	for progress := 0; progress < count; progress += 1 + random.IntN(3) {
		r.untilBoard("made progress", func(board team.Board) bool {
			if !j.IsSupervised() {
				r.team("status", r.id)
			}
			return ended(board) > progress
		})
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		role := team.WorkerName(random.IntN(workers))
		if (killed[true]+killed[false])%3 == 1 {
			role = "supervisor"
		}
		if r.kill(role) {
			killed[role == "supervisor"]++
		}
	}
	status := decode[control.Status](t, r.wait())
	if status.Counts.Completed != count-broken || status.Counts.Failed != broken {
		t.Fatalf("of %d tasks %d cannot pass, and the job ended with %+v", count, broken, status.Result)
	}

	heads := strings.Fields(r.Run("git", "reflog", "--format=%H", r.branch()))
	for _, head := range heads {
		r.Run("sh", "-ec", "mkdir ~/"+head+"; git archive "+head+" | tar -xC ~/"+head+"; cd ~/"+head+"; "+soakCheck)
	}
	testenv.Want(t, r.team("integrate", r.id), `"checked":true`, `"integrated":true`)
	found := r.Run("sh", "-c", "cat work/* log*; test ! -e litter")
	for _, kept := range decode[control.Cleaned](t, r.team("cleanup", r.id, "--grace-ms", "0")).Kept {
		switch {
		case kept.Saved+kept.Worktree != "":
			found += r.Run("find", kept.Saved+kept.Worktree, "-type", "f", "-exec", "cat", "{}", "+")
		default:
			found += r.Run("git", "grep", "-h", "", kept.Branch)
		}
	}
	written := r.Read(filepath.Join(r.Home, "written"))
	for line := range strings.Lines(written) {
		if !strings.Contains("\n"+found, "\n"+line) {
			t.Errorf("%q is neither integrated nor in a place that cleanup names", line)
		}
	}

	events := make(map[string]int)
	replayed, err := j.Store.Replay(func(entry store.Entry, _ *team.State) error {
		events[entry.Type]++
		return nil
	})
	testenv.Must(t, err)
	if board, err := j.Board(); err != nil || !reflect.DeepEqual(board, replayed.State.Board()) || events["TaskCompleted"] != count-broken {
		t.Errorf("a replay differs from the status (%v)", err)
	}
	r.team("verify", r.id)
	t.Logf("%d tasks completed and %d failed, after %d conflicts and %d failed checks; killed %d supervisors and %d workers; "+
		"checked %d heads, and found %d pieces of work", count-broken, broken, events["MergeConflicted"], events["CheckFailed"],
		killed[true], killed[false], len(heads), strings.Count(written, "\n"))
}
