package general

import (
	"strings"

	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

// stepFailures match the line with which a CI runner ends a step that failed.
var stepFailures = []struct{ hint, expr string }{
	{"Process completed with exit code", `^Process completed with exit code`},                           // GitHub Actions
	{" exited with ", `^(?:The command ".*|.*" (?:failed and )?)exited with [1-9]\d*(?: during.*|\.)$`}, // Travis CI
	{"No output has been received in", `^No output`},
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

// FindSteps finds the steps that a CI runner reports as failed.
func FindSteps(log *logline.Log) Steps {
	patterns := make([]logline.Pattern, len(stepFailures))
	for i, p := range stepFailures {
		patterns[i] = logline.NewPattern(p.hint, p.expr)
	}
	steps := Steps{job: -1}
	first := 0
	for i := range log.Lines {
		l := &log.Lines[i]
		failure := strings.HasPrefix(l.Text, "##[error]")
		for j := range patterns {
			failure = failure || patterns[j].Matches(l)
		}
		switch last := len(steps.failed) - 1; {
		case failure && last >= 0 && steps.failed[last].first == first:
			steps.failed[last].last = i
		case failure:
			steps.failed = append(steps.failed, step{first, i})
		case strings.HasPrefix(l.Text, "Complete job name: "):
			steps.job = i
		case startsStep(log.Lines, i):
			first = i
		}
	}
	for i := range steps.failed {
		steps.failed[i].widen(log.Lines)
	}
	return steps
}

// Found reports whether the log is that of a CI job with a failed step.
func (s Steps) Found() bool { return len(s.failed) > 0 }

func startsStep(lines []logline.Line, i int) bool {
	text := lines[i].Text
	return has.Prefix(text, "##[group]Run ", "##[section]Starting", "Post job cleanup", "[Pipeline] sh", "#!/bin/", "$ ")
}

// widen moves the start up to the command that the last line names, because
// the command's own output may hold lines that look like the start of a step.
func (s *step) widen(lines []logline.Line) {
	const longestSearch = 20000
	_, command, named := strings.Cut(lines[s.last].Text, `The command "`)
	command, _, _ = strings.Cut(strings.TrimPrefix(command, "eval "), `"`)
	for i := s.first; named && i >= max(0, s.first-longestSearch); i-- {
		text := lines[i].Text
		if strings.HasPrefix(text, "$ ") && strings.HasPrefix(text[2:], strings.TrimSpace(command)) {
			s.first = i
			return
		}
		if strings.HasPrefix(text, `The command "`) && strings.Contains(text, `" exited with`) {
			return
		}
	}
}

// Weights of a line by where it stands.
const (
	beforeFailure = 0.3
	afterFailure  = 0.05
	// farInStep is the weight at the far end of a long step.
	farInStep = 0.5
	// halfway is the distance from a step's end, in lines that say something,
	// at which nearness counts half.
	halfway = 80
)

// focus weighs each line by its nearness to the end of a failed step.
func (s Steps) focus(lines []logline.Line) []float32 {
	focus := make([]float32, len(lines))
	far := float32(farInStep)
	failed := s.failed
	if !s.Found() {
		far, failed = 0.8, []step{{0, len(lines) - 1}}
	}
	for i := range focus {
		focus[i] = beforeFailure
		if i > failed[len(failed)-1].last {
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
		return 0.2
	}
	return 1
}
