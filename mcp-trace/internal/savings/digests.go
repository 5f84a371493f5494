package savings

import (
	"slices"
	"strings"

	"omx/mcp-trace/internal/request"
	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
	"omx/shared/sparkshell"
)

const (
	budget        = 4000 // sparkshell lets this many bytes pass whole
	progressBytes = 100  // of the line that it prints while a command runs
)

// Why a costly output is not counted as condensed.
const (
	notWrapped = "a runner in a form that the hook leaves alone"
	notKnown   = "not known as a test, build or linter"
	notApart   = "wrapped, but the log mixes its output with other commands'"
)

// run is a command's output, which may have come in several polls.
type run struct {
	action *rollout.Action
	output strings.Builder
	chunks []chunk
}

type chunk struct{ step, bytes int } // step is the first that carries it

func (r *Replay) addOutput(piece request.Piece) {
	action := piece.Action
	if action != nil && isShow(action.Command) {
		r.installed = true
		r.next.shown += request.Tokens(piece.Bytes)
		return
	}
	if r.addRealDigests(piece) || action == nil || action.Tool != rollout.ToolShell {
		return
	}
	if strings.Contains(action.Command, "omx-sparkshell") {
		r.installed = true
		return
	}
	if r.runs[action] == nil {
		r.runs[action] = &run{action: action}
	}
	output := r.runs[action]
	output.output.WriteString(piece.Text)
	output.chunks = append(output.chunks, chunk{len(r.steps), min(piece.Bytes, len(piece.Text))})
	r.bytes += len(piece.Text)
}

// addRealDigests counts the digests in an output, and reports whether it has any.
func (r *Replay) addRealDigests(piece request.Piece) (found bool) {
	if !strings.Contains(piece.Text, " --show ") {
		return false
	}
	dirs := []string{r.log.Dir}
	if piece.Action != nil {
		if isLookup(cmdline.DescribeScript(piece.Action.Command)) {
			return false // it only quotes a digest
		}
		dirs = append(dirs, piece.Action.Dir)
	}
	seen := make(map[string]bool)
	for line := range strings.Lines(piece.Text) {
		id := sparkshell.LogID(line)
		if id == "" || seen[id] || strings.Contains(line, sparkshell.StillRunning) {
			continue
		}
		seen[id], found, r.installed = true, true, true
		saving, known := r.evidence.digest(id, dirs...)
		if !known {
			r.uncounted++
			continue
		}
		r.next.digests++
		r.next.condensed += keptOut(saving)
	}
	return found
}

// isLookup reports commands that only read, search or list, which the hook leaves alone on purpose.
func isLookup(commands []cmdline.Command) bool {
	return !slices.ContainsFunc(commands, func(c cmdline.Command) bool { return c.Kind.IsRunner() || c.Kind == cmdline.Other })
}

// condense works out what digests would have kept out of the batch's requests.
func (r *Replay) condense() {
	var wrapped []*run
	var previews []sparkshell.Run
	for action, output := range r.runs {
		if output.output.Len() <= budget {
			continue
		}
		if reason := whyNotCondensed(action.Command); reason != "" {
			r.missOutput(output, reason)
			continue
		}
		exitCode := action.ExitCode
		if !action.Exited {
			exitCode = 1 // a failure's digest is the longer one
		}
		wrapped = append(wrapped, output)
		previews = append(previews, sparkshell.Run{Command: action.Command, ExitCode: exitCode, Output: output.output.String()})
	}
	if len(wrapped) == 0 {
		return
	}
	var printed []sparkshell.Printed
	if r.sizing == nil {
		printed, r.sizing = sparkshell.Preview(r.ctx, previews)
	}
	for i, output := range wrapped {
		switch {
		case r.sizing != nil:
			r.replace(output, budget)
		case !printed[i].Whole:
			r.replace(output, len(printed[i].Text))
		}
	}
}

const leftAlone = "left alone on purpose"

func whyNotCondensed(script string) string {
	commands := cmdline.DescribeScript(script)
	wrapped := len(cmdline.Runners(script, cmdline.Project{})) > 0
	printsToo := func(c cmdline.Command) bool {
		return c.Output == cmdline.Shown && !c.Kind.IsRunner() && c.Kind != cmdline.Setup && c.Kind != cmdline.Sleep
	}
	switch {
	case wrapped && slices.ContainsFunc(commands, printsToo):
		return notApart
	case wrapped:
		return ""
	case isLookup(commands):
		return leftAlone
	case cmdline.Main(commands).Kind.IsRunner():
		return notWrapped
	}
	return notKnown
}

// at returns what a request of the batch adds, or what the one after the batch does.
func (r *Replay) at(step int) *growth {
	if step < len(r.steps) {
		return &r.steps[step].added
	}
	return &r.next
}

// replace puts a digest in place of a run's last chunk, and a line of progress in
// place of each earlier one. In a list, each runner gets a digest of its own.
func (r *Replay) replace(output *run, digestBytes int) {
	last := output.chunks[len(output.chunks)-1]
	runners := len(cmdline.Runners(output.action.Command, cmdline.Project{}))
	digestBytes = min(runners*digestBytes, output.output.Len())
	for _, earlier := range output.chunks[:len(output.chunks)-1] {
		r.at(earlier.step).wouldCondense += request.Tokens(max(0, earlier.bytes-progressBytes))
	}
	r.at(last.step).wouldCondense += request.Tokens(last.bytes) - request.Tokens(digestBytes)
	r.at(last.step).wouldDigest++
}

func (r *Replay) missOutput(output *run, reason string) {
	if reason == leftAlone {
		return
	}
	key, excess := missKey{nameOf(output.action.Command), reason}, -budget
	for _, chunk := range output.chunks {
		excess += chunk.bytes
	}
	r.at(output.chunks[len(output.chunks)-1].step).miss(key, request.Tokens(max(0, excess)))
	if r.scope.Covers(output.action.Started.UnixMilli()) {
		r.miss(key, 1, 0)
	}
}
