package general

import (
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

// stepFailures match the line with which a CI runner ends a step that failed.
var stepFailures = []struct{ hint, expr string }{
	{"Process completed with exit code", `^Process completed with exit code`},                           // GitHub Actions
	{" exited with ", `^(?:The command ".*|.*" (?:failed and )?)exited with [1-9]\d*(?: during.*|\.)$`}, // Travis CI
	{"No output has been received in", `^No output`},
	{" has been terminated", `^The (?:build|job) has been terminated`},
	{"Timeout (", `^Timeout \(\d+ minutes\) reached`},
	{"exceeded the maximum ", `^The (?:job|log length) .*exceeded`},
	{"ERROR: Job failed", `^ERROR: Job failed`}, // GitLab
	{"Exited with code", `^Exited with code`},   // CircleCI
	{"Too long with no output", `^Too long`},
	{"ERROR: script returned exit code", `.`}, // Jenkins
	{"marked build as failure", `^Build step`},
	{"The command exited with status", `Error: The command`}, // Buildkite
	{"Command exited with code", `^Command exited`},          // AppVeyor
}

// step is the lines from a command to the runner's word that it failed.
type step struct{ first, last int }

// Steps is the failed steps of a log.
type Steps struct {
	failed []step
	job    int // index of the line that names the job, or -1
}

// FindSteps finds the steps that a CI runner reports as failed. If the run
// is known to have failed and the runner blames no step, it was the last one.
func FindSteps(log *logline.Log, failed bool) Steps {
	patterns := make([]logline.Pattern, len(stepFailures))
	for i, p := range stepFailures {
		patterns[i] = logline.NewPattern(p.hint, p.expr)
	}
	steps := Steps{job: -1}
	// Where the runner marks its steps, an echoed command does not start one.
	first, isJob, marked := 0, false, false
	script := -1 // the start of the first command that Travis CI gave a verdict on
	for i := range log.Lines {
		l := &log.Lines[i]
		failure := strings.HasPrefix(l.Text, "##[error]")
		for j := range patterns {
			failure = failure || patterns[j].Matches(l)
		}
		isJob = isJob || has.Prefix(l.Text, "##[group]Run ", "Build system information", "Running with gitlab-runner", "Done. Your build exited")
		switch last := len(steps.failed) - 1; {
		case failure && last >= 0 && steps.failed[last].first == first:
			steps.failed[last].last = i
		case failure:
			steps.failed = append(steps.failed, step{first, i})
		case strings.HasPrefix(l.Text, "Complete job name: "):
			steps.job = i
		case has.Prefix(l.Text, "##[group]Run ", "##[section]Starting", "Post job cleanup", "[Pipeline] sh"):
			first, marked = i, true
		case !marked && has.Prefix(l.Text, "$ ", "#!/bin/"):
			first = i
		case script < 0 && strings.HasSuffix(l.Text, `" exited with 0.`):
			script = first
		}
	}
	if failed && isJob && !steps.Found() {
		if script >= 0 {
			first = script // a later check has found fault with what the script printed
		}
		steps.failed = []step{{first, len(log.Lines) - 1}}
	}
	for i := range steps.failed {
		steps.failed[i].widen(log.Lines)
	}
	return steps
}

// Found reports whether the log is that of a CI job with a failed step.
func (s Steps) Found() bool { return len(s.failed) > 0 }

// Covers reports whether the line at index is in a failed step, or there are no steps.
func (s Steps) Covers(index int) bool {
	at, _ := slices.BinarySearchFunc(s.failed, index, func(st step, index int) int { return st.last - index })
	return !s.Found() || at < len(s.failed) && s.failed[at].first <= index
}

// widen moves the start up to the command that the last line names, because
// the command's own output may hold lines that look like the start of a step.
func (s *step) widen(lines []logline.Line) {
	const longestSearch = 20000
	command, named := s.command(lines)
	for i := s.first; named && i >= max(0, s.first-longestSearch); i-- {
		text := lines[i].Text
		if strings.HasPrefix(text, "$ ") && strings.HasPrefix(text[2:], strings.TrimSpace(command)) {
			s.first = i
			break
		}
		if strings.HasPrefix(text, `The command "`) && strings.Contains(text, `" exited with`) {
			break
		}
	}
	// A command that fails without a word checks what the one before it did.
	silent := !slices.ContainsFunc(lines[min(s.first+1, s.last):s.last], func(l logline.Line) bool { return l.Kind != logline.Blank })
	for i := s.first - 1; named && silent && i >= max(0, s.first-longestSearch); i-- {
		if strings.HasPrefix(lines[i].Text, "$ ") {
			s.first = i
			break
		}
	}
}

// command returns the start of the command that the step's verdict names. The
// verdict on a script of several lines starts that many lines before its end.
func (s *step) command(lines []logline.Line) (command string, named bool) {
	const longestScript = 100
	first := s.last
	if strings.Contains(lines[s.last].Text, `" `) {
		first = max(s.first, s.last-longestScript)
	}
	for i := s.last; i >= first && !named; i-- {
		_, command, named = strings.Cut(lines[i].Text, `The command "`)
	}
	command, _, _ = strings.Cut(strings.TrimPrefix(command, "eval "), `"`)
	return command, named
}

// Weights of a line by where it stands.
const (
	beforeFailure = 0.24
	afterFailure  = 0.1
	// farInStep is the weight at the far end of a long step.
	farInStep = 0.45
	// halfway is the distance from a step's end, in lines that say something,
	// at which nearness counts half.
	halfway = 80
	// skippedStride is what a line that a reader would skip adds to a distance.
	skippedStride = 0.2
)

// focus weighs each line by its nearness to the end of a failed step.
func (s Steps) focus(lines []logline.Line) []float32 {
	focus := make([]float32, len(lines))
	far := float32(farInStep)
	failed := s.failed
	if !s.Found() {
		far, failed = 0.8, []step{{0, len(lines) - 1}}
	}
	printsLog := false // a job that fails often goes on to print the log that says why
	for i := range focus {
		focus[i] = beforeFailure
		if l := &lines[i]; l.Kind == logline.Command {
			printsLog = has.Part(l.Text+" ", " cat ", " tail ", " logs ")
		}
		if i > failed[len(failed)-1].last && !printsLog {
			focus[i] = afterFailure
		}
	}
	for n, st := range failed {
		// A later step often fails only because an earlier one did.
		order := 0.7 + 0.3/float32(n+1)
		var distance float32
		for i := st.last; i >= st.first; i-- {
			focus[i] = max(focus[i], order*(far+(1-far)/(1+distance/halfway)))
			distance += stride(&lines[i])
		}
	}
	return focus
}

// stride is how much a line adds to a distance: little, if a reader would skip it.
func stride(l *logline.Line) float32 {
	switch {
	case l.Kind == logline.Blank:
		return 0
	case l.Routine() || l.Crowded || l.Telling() < 0.2:
		return skippedStride
	}
	return 1
}
