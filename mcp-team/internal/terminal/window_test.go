package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
)

func TestTaggedPanes(t *testing.T) {
	client, ctx := Server{testenv.Tmux(testenv.New(t))}, t.Context()
	run := func(args ...string) string {
		output, err := client.Run(ctx, args...)
		testenv.Must(t, err)
		return output
	}
	const odd = "a \"b\" $HOME #{pid} ~ \\ 한글;"
	dir := filepath.Join(t.TempDir(), odd)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, tag := range []string{"job/one", "job/two"} {
		window := Window{
			Session: "crew", Name: "same", Tag: tag, Dir: dir, Env: []string{"ODD=" + odd},
			Command: []string{"sh", "-c", `test "$0" = "$ODD" && test "${PWD##*/}" = "$ODD" && read line && echo "got $line"; cat`, odd},
		}
		if _, err := client.Open(ctx, window); err != nil {
			t.Fatal(err)
		}
	}
	run("split-window", "-t", "crew:", "cat")
	panes, err := client.Tagged(ctx, "job/")
	if err != nil || len(panes) != 2 {
		t.Fatalf("the tagged panes are %+v (%v)", panes, err)
	}

	stale := Pane{ID: panes[0].ID, Tag: "older/one"}
	run("copy-mode", "-t", panes[0].ID)
	for _, err := range []error{
		client.Paste(ctx, stale, "wrong"), client.Close(ctx, stale), client.Close(ctx, panes[1]),
		client.Paste(ctx, panes[0], "right"), client.Enter(ctx, panes[0]),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		screens, err := client.Screens(ctx, panes[0])
		if err == nil && screens[0].Scrolling && strings.Contains(strings.Join(screens[0].Rows, "\n"), "got right") {
			break
		}
		if time.Since(start) > 20*time.Second {
			t.Fatalf("the screen is %+v (%v)", screens, err)
		}
	}
	if left, _ := client.Tagged(ctx, "job/"); len(left) != 1 || run("list-buffers") != "" {
		t.Errorf("the panes left are %+v, or a buffer is", left)
	}
}
