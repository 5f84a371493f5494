package testenv

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/proc"
	"omx/shared/tmux"
)

// Tmux gives env's programs a default tmux server of their own, and returns its
// client. When the test ends, so do the server and the programs in its panes.
func Tmux(env *Env) tmux.Client {
	env.t.Helper()
	env.Link("tmux")
	dir, err := os.MkdirTemp("", "tmux") // a socket's path has to be short
	if err != nil {
		env.t.Fatal(err)
	}
	env.Vars = append(env.Vars, "TMUX_TMPDIR="+dir)
	client := tmux.Client{Env: slices.Clone(env.Vars)}
	env.t.Cleanup(func() {
		ctx := context.Background()
		pids := PanePIDs(ctx, client)
		for _, pid := range pids {
			_ = proc.KillGroup(&os.Process{Pid: pid})
		}
		_, _ = client.Run(ctx, "kill-server")
		if len(pids) > 0 {
			time.Sleep(200 * time.Millisecond) // their children may still write to the home folder
		}
		os.RemoveAll(dir)
	})
	return client
}

// PanePIDs returns the programs that run in a server's panes. Each leads a process group.
func PanePIDs(ctx context.Context, client tmux.Client) (pids []int) {
	listing, _ := client.Run(ctx, "list-panes", "-a", "-f", "#{?pane_dead,0,1}", "-F", "#{pane_pid}")
	for word := range strings.FieldsSeq(listing) {
		if pid, err := strconv.Atoi(word); err == nil && pid > 1 {
			pids = append(pids, pid)
		}
	}
	return pids
}
