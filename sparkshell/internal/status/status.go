// Package status shows that a command is still running while its output is held back.
package status

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"omx/shared/codex"
	"omx/shared/sparkshell"
	"omx/sparkshell/internal/capture"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/terminal"
)

const (
	// noticeAfter comes before the 10 s after which Codex looks at a running command.
	noticeAfter = 8 * time.Second
	redrawEvery = 250 * time.Millisecond
	maxLatest   = 200
	// maxLiveFailure leaves room on the live line for the latest output.
	maxLiveFailure = 50
)

// The live line is drawn to the right of the cursor, which stays where it was,
// and with wrapping off. So it needs no width, and never erases a prompt that
// the command wrote to the terminal, or what the user typed.
const (
	erase     = "\x1b[K"
	beginDraw = "\x1b7\x1b[?7l" + erase + "\x1b[2m"
	endDraw   = "\x1b[0m\x1b[?7h\x1b8"
)

// Run is what the status is about. Its functions are called from another goroutine.
type Run struct {
	Progress func() capture.Progress
	// FirstFailure returns the first failure in the output so far, or "".
	FirstFailure func() string
	// ShowCommand stores the output, and returns the command that shows it, or "".
	ShowCommand func() string
}

// Start reports on run on stderr until stop is called: as a live line to a
// person at a terminal, and otherwise after 8 s, and once more at a later first failure.
func Start(run Run) (stop func()) {
	if watched() {
		search := newFailureSearch(run)
		return Show(func() string {
			if failure := search.look(); failure != "" {
				return fmt.Sprintf("first failure: %.*s | %s", maxLiveFailure, latestLine([]byte(strings.ReplaceAll(failure, "\n", " "))), describe(run))
			}
			return describe(run)
		})
	}
	return inBackground(func(done <-chan struct{}) { notice(os.Stderr, run, done) })
}

// Show keeps text on a live line until stop is called, if a person is watching.
func Show(text func() string) (stop func()) {
	if !watched() {
		return func() {}
	}
	return inBackground(func(done <-chan struct{}) { live(os.Stderr, text, done) })
}

func watched() bool {
	// Codex can give a command a terminal, but then reads every redraw as text.
	return !codex.IsCaller() && os.Getenv("TERM") != "dumb" && inForeground()
}

func inForeground() bool { return terminal.InForeground(os.Stderr) }

func inBackground(show func(done <-chan struct{})) (stop func()) {
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() { show(done) })
	return func() {
		close(done)
		showing.Wait()
	}
}

func notice(w io.Writer, run Run, done <-chan struct{}) {
	started := time.Now()
	search := newFailureSearch(run)
	announced := false
	for wait := noticeAfter; ; wait = searchEvery {
		select {
		case <-done:
			return
		case <-time.After(wait):
		}
		running := time.Since(started).Truncate(time.Second)
		failure := search.look()
		if announced && failure == "" {
			continue
		}
		announced = true
		text := sparkshell.StillRunning + running.String()
		if command := run.ShowCommand(); command != "" {
			text += " (" + command + ")"
		}
		text += ", " + describe(run)
		if failure != "" {
			fmt.Fprintf(w, "sparkshell: %s\n  first failure: %s\n", text, strings.ReplaceAll(failure, "\n", "\n    "))
			return
		}
		fmt.Fprintf(w, "sparkshell: %s\n", text)
	}
}

func live(w io.Writer, text func() string, done <-chan struct{}) {
	started := time.Now()
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	drawn := false
	for {
		select {
		case <-done:
			if drawn && inForeground() {
				fmt.Fprint(w, erase)
			}
			return
		case <-ticker.C:
			// After Ctrl-Z and bg, the terminal is the shell's.
			if inForeground() {
				fmt.Fprintf(w, "%s%s, %s%s", beginDraw, time.Since(started).Truncate(time.Second), text(), endDraw)
				drawn = true
			}
		}
	}
}

func describe(run Run) string {
	progress := run.Progress()
	if progress.Lines == 0 {
		return "no output yet"
	}
	return fmt.Sprintf("line %d: %s", progress.Lines, latestLine(progress.Tail))
}

// latestLine returns the last text in tail, short and safe to put on a terminal.
func latestLine(tail []byte) string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(tail), ""), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range slices.Backward(lines) {
		words := strings.FieldsFunc(logline.Clean(line), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
		if len(words) > 0 {
			return fmt.Sprintf("%.*s", maxLatest, strings.Join(words, " "))
		}
	}
	return ""
}
