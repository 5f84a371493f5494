package cilog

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
	f := stepFinder{Steps: Steps{job: -1}, script: -1}
	for _, p := range stepFailures {
		f.verdicts = append(f.verdicts, logline.NewPattern(p.hint, p.expr))
	}
	for i := range log.Lines {
		f.read(&log.Lines[i], i)
	}
	if failed && f.isJob && !f.Found() {
		if f.script >= 0 {
			f.start = f.script // a later check has found fault with what the script printed
		}
		f.failed = []step{{f.start, len(log.Lines) - 1}}
	}
	for i := range f.failed {
		f.failed[i].widen(log.Lines)
	}
	return f.Steps
}

// stepFinder follows the steps of a log.
type stepFinder struct {
	Steps
	verdicts []logline.Pattern
	start    int // of the current step
	script   int // the start of the first command that Travis CI gave a verdict on, or -1
	isJob    bool
	// marked is set if the runner marks its steps. An echoed command then does not start one.
	marked bool
}

func (f *stepFinder) read(l *logline.Line, i int) {
	f.isJob = f.isJob || has.Prefix(l.Text, "##[group]Run ", "Build system information", "Running with gitlab-runner", "Done. Your build exited")
	switch {
	case f.isVerdict(l):
		if last := len(f.failed) - 1; last >= 0 && f.failed[last].first == f.start {
			f.failed = f.failed[:last]
		}
		f.failed = append(f.failed, step{f.start, i})
	case strings.HasPrefix(l.Text, "Complete job name: "):
		f.job = i
	case has.Prefix(l.Text, "##[group]Run ", "##[section]Starting", "Post job cleanup", "[Pipeline] sh"):
		f.start, f.marked = i, true
	case !f.marked && has.Prefix(l.Text, "$ ", "#!/bin/"):
		f.start = i
	case f.script < 0 && strings.HasSuffix(l.Text, `" exited with 0.`):
		f.script = f.start
	}
}

// isVerdict reports whether the runner says in this line that a step failed.
func (f *stepFinder) isVerdict(l *logline.Line) bool {
	for i := range f.verdicts {
		if f.verdicts[i].Matches(l) {
			return true
		}
	}
	return strings.HasPrefix(l.Text, "##[error]")
}

// Found reports whether the log is that of a CI job with a failed step.
func (s Steps) Found() bool { return len(s.failed) > 0 }

// Covers reports whether the line at index is in a failed step, or there are no steps.
func (s Steps) Covers(index int) bool {
	at, _ := slices.BinarySearchFunc(s.failed, index, func(st step, index int) int { return st.last - index })
	return !s.Found() || (at < len(s.failed) && s.failed[at].first <= index)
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
