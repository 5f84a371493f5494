//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"omx/mcp-team/internal/team"
	"omx/shared/testenv"
)

func report(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "max-ms")
}

// BenchmarkStart is a call over MCP, with no tmux server running. The target is 100 ms.
func BenchmarkStart(b *testing.B) {
	r := newRig(b, "")
	client := r.serve(nil)
	input := order(strings.Repeat("claude ", 20), slices.Repeat([]task{{Script: "true"}}, 200)...)
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		r.started(client.Call("omx_run_team_start", input))
		times = append(times, time.Since(began))
		r.team("cleanup", r.id, "--grace-ms", "0")
		time.Sleep(100 * time.Millisecond)
	}
	report(b, times)
}

func idleTeam(b *testing.B) *rig {
	r := newRig(b, "")
	r.start(strings.Repeat("dawdles ", 20), slices.Repeat([]task{{Script: "true"}}, 200)...)
	r.untilBoard("idle", func(board team.Board) bool {
		return !slices.ContainsFunc(board.Workers, func(w team.Worker) bool { return w.State != "idle" })
	})
	return r
}

// BenchmarkWake is the time from before an event is written to wait's answer over
// MCP. The target is 100 ms.
func BenchmarkWake(b *testing.B) {
	r := idleTeam(b)
	client, j := r.serve(nil), r.job()
	var times []time.Duration
	for b.Loop() {
		written := make(chan time.Time, 1)
		time.AfterFunc(200*time.Millisecond, func() {
			written <- time.Now()
			_ = j.Update(b.Context(), func(tx *team.Tx) error { return tx.Emit(team.Reported{Event: team.Event{Type: "team_leader_nudge"}}) })
		})
		testenv.Want(b, client.Call("omx_run_team_wait", `{"job_id":"crew","wake_on":"event","nudge_max_count":0}`), "team_leader_nudge")
		times = append(times, time.Since(<-written))
	}
	report(b, times)
}

// BenchmarkIdleSupervisor counts the supervisor, its tmux clients and the tmux
// server, with 20 workers. The target is 2% of a core.
func BenchmarkIdleSupervisor(b *testing.B) {
	r := idleTeam(b)
	pids := []string{fmt.Sprint(r.pane("supervisor").PID), strings.TrimSpace(r.Run("tmux", "display-message", "-p", "#{pid}"))}
	hundredths := func() (sum int) {
		for _, pid := range pids {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			if err != nil {
				b.Skip("needs /proc")
			}
			_, afterName, _ := strings.Cut(string(stat), ") ")
			for _, field := range strings.Fields(afterName)[11:15] {
				ticks, _ := strconv.Atoi(field)
				sum += ticks
			}
		}
		return sum
	}
	time.Sleep(3 * time.Second)
	before := hundredths()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(hundredths()-before)/b.Elapsed().Seconds(), "%core")
}
