package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
)

// BenchmarkTeamMerge times a task's whole report on a repository of 10,000 files: the commit, a
// true merge, a fresh checkout, the check `true` and the move of the branch. The target is 200 ms.
// It also times a glance at that team, whose target is 20 ms.
func BenchmarkTeamMerge(b *testing.B) {
	if os.Getenv(binVar) == "" {
		b.Skip("run make bench")
	}
	b.Run("team merge", timeMerges)
}

func timeMerges(b *testing.B) {
	const files, rounds = 10_000, 10
	env := testenv.New(b, os.Getenv(binVar))
	testenv.Tmux(env)
	env.WriteUserConfig("team.agents.idle.command = ['sh', '-c', 'exec cat']\n")
	for i := range files {
		env.Write(fmt.Sprintf("src/%d/%d/%d.txt", i/500, i/20, i), strings.Repeat(sentence(i, 10)+"\n", 30))
	}
	env.Run("sh", "-ec", "git add .; git -c gc.auto=0 commit -qm Start")
	args := []string{"start", "crew", "--agent", "idle", "--workers", "2", "--check", "true"}
	started := env.Run("omx-mcp-team", append(args, slices.Repeat([]string{"--task", "x"}, 2*rounds)...)...)
	id := regexp.MustCompile(`omx-\w+`).FindString(started)
	api := func(operation, input string) string {
		return env.Run("omx-mcp-team", "api", operation, "--input", `{"team_name":"crew",`+input+`}`)
	}
	var merges, glances []time.Duration
	for round := range rounds {
		var reports []string
		for _, worker := range []string{"worker-1", "worker-2"} {
			claim := regexp.MustCompile(`claim-(\d+)-\d+`).FindStringSubmatch(api("next-task", `"worker":"`+worker+`"`))
			env.Write(filepath.Join(env.Home, ".local/state/omx/teams", id, "worktrees", id+"-"+worker, "src", "task-"+claim[1]), worker)
			reports = append(reports, fmt.Sprintf(`"task_id":%q,"claim_token":%q,"to":"completed"`, claim[1], claim[0]))
		}
		if round == 0 { // git reads a file again while it is as new as the index, which a real task outlasts
			time.Sleep(2 * time.Second)
		}
		api("transition-task-status", reports[0])
		began := time.Now()
		testenv.Want(b, api("transition-task-status", reports[1]), `"status":"completed"`)
		merges, began = append(merges, time.Since(began)), time.Now()
		testenv.Want(b, env.Run("omx-mcp-team", "glance"), "crew: ")
		glances = append(glances, time.Since(began))
	}
	slices.Sort(merges)
	slices.Sort(glances)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(merges[rounds/2].Seconds()*1000, "merge-ms")
	b.ReportMetric(merges[rounds-1].Seconds()*1000, "slowest-merge-ms")
	b.ReportMetric(glances[rounds/2].Seconds()*1000, "glance-ms")
	env.Run("omx-mcp-team", "cleanup", "crew", "--grace-ms", "0")
}
