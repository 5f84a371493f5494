package command

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/shared/cliapp"
	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/pane"
	"omx/sparkshell/internal/runner"
)

const (
	defaultTailLines = 200
	minTailLines     = 100
	maxTailLines     = 1000

	endingLines = 5
	endingWidth = 160
)

// paneView is the part of a tmux pane that was asked for.
type paneView struct {
	target    string
	tailLines int
	sinceLast bool
	look      *pane.Look // nil until the pane has been read
}

func paneSource(c *cli.Context) (source, error) {
	view := &paneView{target: strings.TrimSpace(c.String("tmux-pane")), tailLines: c.Int("tail-lines"), sinceLast: c.Bool("since-last")}
	if view.target == "" {
		return source{}, cliapp.Usagef("--tmux-pane needs a pane, such as %%3; tmux list-panes -a lists them")
	}
	if view.tailLines < minTailLines || view.tailLines > maxTailLines {
		return source{}, cliapp.Usagef("--tail-lines must be from %d to %d", minTailLines, maxTailLines)
	}
	read := func(signals <-chan os.Signal, sink runner.Sink) (_ runner.Result, err error) {
		ctx, stop := runner.UntilSignal(c.Context, signals)
		defer stop()
		view.look, err = pane.Take(ctx, view.target)
		if err != nil {
			return runner.Result{}, err
		}
		if lines := view.look.Lines[view.first():]; len(lines) > 0 {
			sink(digest.Stdout, []byte(strings.Join(lines, "\n")+"\n"))
		}
		return runner.Result{}, nil
	}
	return source{mode: "tmux-pane", read: read, pane: view}, nil
}

// tailStart is the index of the first line within --tail-lines.
func (v *paneView) tailStart() int {
	return max(0, len(v.look.Lines)-v.tailLines)
}

// first is the index of the first line to report.
func (v *paneView) first() int {
	if v.sinceLast {
		return max(v.look.Seen, v.tailStart())
	}
	return v.tailStart()
}

// ending returns a bullet of about room bytes with the pane's last lines, or ""
// if the digest has them. They tell whether its program is busy, done or asking.
func (v *paneView) ending(digestText string, room int) string {
	var last []string
	quoted := true
	for _, line := range slices.Backward(v.look.Lines[v.first():]) {
		line = logline.Clip(logline.Clean(strings.TrimSpace(line)), min(endingWidth, room))
		if line == "" {
			continue
		}
		room -= len(line)
		if room < 0 || len(last) == endingLines {
			break
		}
		last = append(last, line)
		quoted = quoted && strings.Contains(digestText, " "+line+"\n")
	}
	if quoted {
		return ""
	}
	slices.Reverse(last)
	return "pane ends:\n" + strings.Join(last, "\n")
}

// finish follows the printing: it remembers the look, and says what the output cannot.
func (v *paneView) finish() {
	err := v.look.Remember()
	switch skipped := v.first() - v.look.Seen; {
	case !v.sinceLast:
	case err != nil:
		notice("the next --since-last will repeat these lines (%s)", storageTrouble(err))
	case v.first() == len(v.look.Lines):
		notice("nothing new in pane %s", v.look.ID)
	case skipped > 0 && v.look.LastHash != "":
		notice("%d earlier new lines are beyond --tail-lines %d", skipped, v.tailLines)
	}
}

// jsonCache compares a pane with the last look at it.
type jsonCache struct {
	Hit           bool     `json:"cache_hit"`
	PreviousHash  *string  `json:"previous_hash"`
	CurrentHash   string   `json:"current_hash"`
	ChangedRanges []string `json:"changed_line_ranges"`
}

// describe fills in the keys that only a pane has. Lines count from the start of the tail.
func (v *paneView) describe(result *jsonResult) {
	look := v.look
	rangeFrom := func(first int) string {
		return fmt.Sprintf("%d-%d", first-v.tailStart()+1, len(look.Lines)-v.tailStart())
	}
	result.Evidence.PaneID, result.Evidence.TailLines = &look.ID, &v.tailLines
	if v.first() < len(look.Lines) {
		result.Evidence.LineRange = new(rangeFrom(v.first()))
	}
	result.Cache = &jsonCache{Hit: look.Hash == look.LastHash, CurrentHash: look.Hash}
	if look.LastHash != "" {
		result.Cache.PreviousHash = &look.LastHash
	}
	if look.Seen < len(look.Lines) {
		result.Cache.ChangedRanges = []string{rangeFrom(max(look.Seen, v.tailStart()))}
	}
}
