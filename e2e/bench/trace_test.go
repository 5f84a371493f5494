package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

const (
	rolloutsVar = "OMX_BENCH_ROLLOUTS" // a folder with sessions/, as CODEX_HOME has
	ccusageVar  = "OMX_BENCH_CCUSAGE"  // ccusage's program
)

// recorded returns an environment whose Codex home is the folder of recorded sessions.
func recorded(b *testing.B) *testenv.Env {
	if os.Getenv(binVar) == "" || os.Getenv(rolloutsVar) == "" {
		b.Skip("run make bench with " + rolloutsVar + " set")
	}
	env := testenv.New(b, os.Getenv(binVar))
	env.Vars = append(env.Vars, "CODEX_HOME="+os.Getenv(rolloutsVar), "XDG_CACHE_HOME="+filepath.Join(env.Home, "cache"))
	return env
}

// BenchmarkReplay prints what the hooks would have saved on recorded sessions.
func BenchmarkReplay(b *testing.B) {
	b.Run("replay", func(b *testing.B) {
		type amount struct {
			Tokens float64 `json:"tokens"`
		}
		var savings struct {
			Estimated struct {
				Sessions int    `json:"sessions"`
				Input    amount `json:"input"`
				Polls    amount `json:"polls"`
				Digests  amount `json:"digests"`
				Setup    amount `json:"setup"`
				Net      amount `json:"net"`
			} `json:"estimated"`
			Projects []struct {
				Project string  `json:"project"`
				Percent float64 `json:"percent"`
			} `json:"projects"`
			Notes []string `json:"notes"`
		}
		testenv.Must(b, jsondoc.Unmarshal([]byte(recorded(b).Run("omx", "trace", "savings", "--all-projects")), &savings))
		if len(savings.Notes) > 0 {
			b.Error(savings.Notes)
		}
		all := savings.Estimated
		share := func(part amount) float64 { return 100 * part.Tokens / all.Input.Tokens }
		fmt.Printf("\nReplay of %d sessions with %.0fM input tokens: polls %.1f%% + digests %.1f%% - setup %.1f%% = %.1f%% saved (target 16%%)\n",
			all.Sessions, all.Input.Tokens/1e6, share(all.Polls), share(all.Digests), share(all.Setup), share(all.Net))
		for _, project := range savings.Projects {
			fmt.Printf("%6.1f%%  %s\n", project.Percent, project.Project)
		}
	})
}

// BenchmarkCost prints the CPU time of `omx trace cost` beside ccusage's. The targets
// are at most ccusage's on a first run, and a tenth of it on later ones.
func BenchmarkCost(b *testing.B) {
	b.Run("cost", func(b *testing.B) {
		env := recorded(b)
		median := func(before func(), program string, args ...string) (cpu time.Duration, output []byte) {
			var times []time.Duration
			for range 7 {
				before()
				cmd := env.Command(program, args...)
				printed, err := cmd.Output()
				testenv.Must(b, err)
				times, output = append(times, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()), printed
			}
			slices.Sort(times)
			return times[len(times)/2], output
		}
		keepCache := func() {}
		dropCache := func() {
			testenv.Must(b, os.RemoveAll(filepath.Join(env.Home, "cache")), os.RemoveAll(filepath.Join(env.Home, "Library", "Caches")))
		}
		first, _ := median(dropCache, "omx", "trace", "cost", "--all-projects")
		later, output := median(keepCache, "omx", "trace", "cost", "--all-projects")
		glance, _ := median(keepCache, "omx", "trace", "glance")
		fmt.Printf("\nCPU in ms: cost %s on a first run, %s on later ones; glance %s (target 30)\n", millis(first), millis(later), millis(glance))
		if os.Getenv(ccusageVar) == "" {
			return
		}
		var totals struct {
			Ours struct {
				Tokens int64 `json:"tokens"`
			} `json:"total"`
			Theirs struct {
				Tokens int64 `json:"totalTokens"`
			} `json:"totals"`
		}
		peer, peerOutput := median(keepCache, os.Getenv(ccusageVar), "codex", "daily", "--offline", "--json")
		testenv.Must(b, jsondoc.Unmarshal(output, &totals), jsondoc.Unmarshal(peerOutput, &totals))
		fmt.Printf("ccusage against a first run: %s; against later ones: %s\n", ratio(peer, first), ratio(peer, later))
		fmt.Printf("Tokens: ours %d, ccusage's %d\n", totals.Ours.Tokens, totals.Theirs.Tokens)
		// Where a log lacks one request's count, Codex's running total still has it. We follow that, and ccusage does not.
		if extra := totals.Ours.Tokens - totals.Theirs.Tokens; extra < 0 || extra > totals.Theirs.Tokens/1000 {
			b.Error("the totals differ")
		}
	})
}
