package tmux_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
	"omx/shared/tmux"
)

func newClient(t *testing.T) tmux.Client {
	testenv.Require(t, "tmux")
	dir, err := os.MkdirTemp("", "tmux") //nolint:usetesting // a socket's path has to be short
	if err != nil {
		t.Fatal(err)
	}
	client := tmux.Client{Socket: filepath.Join(dir, "s"), Env: testenv.New(t).Vars}
	t.Cleanup(func() {
		_, _ = client.Run(context.Background(), "kill-server")
		os.RemoveAll(dir)
	})
	return client
}

func run(t *testing.T, client tmux.Client, args ...string) string {
	output, err := client.Run(t.Context(), args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func TestCapture(t *testing.T) {
	client := newClient(t)
	if _, err := client.Capture(t.Context(), "%0", 10); !errors.Is(err, tmux.ErrNoServer) {
		t.Errorf("without a server: %v", err)
	}
	want := []string{"red 한글", strings.Repeat("wrapped", 9), "", "end"}
	run(t, client, "new-session", "-d", "-s", "work", "-x", "20", "-y", "4",
		"sh", "-c", `printf '\033[31mred\033[0m 한글  \n`+want[1]+`\n\nend\n\n'; cat`)
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		pane, err := client.Capture(t.Context(), "work", 10)
		if pane.ID == "%0" && pane.Server != "" && pane.Height == 4 && slices.Equal(pane.Lines, want) {
			break
		}
		if err != nil || time.Since(start) > 10*time.Second {
			t.Fatalf("got %+v, %v", pane, err)
		}
	}
	if _, err := client.Capture(t.Context(), "%9", 10); !errors.Is(err, tmux.ErrNoTarget) {
		t.Errorf("a missing pane: %v", err)
	}
}

func TestArgumentsStayText(t *testing.T) {
	client := newClient(t)
	run(t, client, "new-session", "-d", "cat")
	for _, text := range []string{";", "a;", `a\;`, "a;b"} {
		run(t, client, "set-buffer", text)
		if got := run(t, client, "show-buffer"); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	}
	if got, err := client.RunAll(t.Context(), "a\nb", []string{"load-buffer", "-"}, []string{"show-buffer"}); got != "a\nb" {
		t.Errorf("got %q, %v", got, err)
	}
}
