package hook

import (
	"context"
	"slices"
	"strings"
	"time"

	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
	"omx/shared/rules"
)

const rulesDeadline = 5 * time.Second

// isRuled reports whether Codex might decide differently about the rewritten line, or the
// wrapper might refuse it. Codex sees only the rewritten line, so a command would lose its
// rule, or gain one that was meant for the wrapper.
func (w wrapping) isRuled(ctx context.Context, e event) (bool, error) {
	var line, wrapped cmdline.Reach
	line.AddScript(w.original)
	line.AddScript(w.rewritten())
	head, _ := rollout.ReadHead(e.Transcript) // an ephemeral session has no rollout
	dirs := []string{e.Dir, head.Dir}
	for _, runner := range w.runners {
		wrapped.Add(runner.Words)
		dirs = append(dirs, runner.Dir)
	}
	refused := slices.ContainsFunc(wrapped.Commands, rules.IsForcedRemoval) ||
		(w.changesSplitting() && slices.ContainsFunc(line.Commands, rules.IsForcedRemoval))
	if refused || line.Limit != nil || line.Unread != nil {
		return true, nil
	}
	set, err := rules.Load(dirs...)
	if err != nil || set.Empty() {
		return false, err
	}
	if mentioned, err := set.Mentions(w.unmatchableWords(wrapped)...); mentioned || err != nil {
		return mentioned, err
	}
	ctx, cancel := context.WithTimeout(ctx, rulesDeadline)
	defer cancel()
	return set.Covers(ctx, line.Commands)
}

// changesSplitting reports whether Codex might split only one of the two lines into commands.
// It takes a line with a variable assignment or a quoted program for one command: [SHELL, "-lc", LINE].
func (w wrapping) changesSplitting() bool {
	return w.needsQuotes() || slices.ContainsFunc(w.runners, func(r cmdline.Runner) bool {
		return r.ThroughEnv || !strings.HasPrefix(w.original[r.Start:], r.Words[0])
	})
}

// unmatchableWords returns words of the commands that cannot be put to the rules: the event
// does not name the shell, and a glob or a variable is expanded only later.
func (w wrapping) unmatchableWords(wrapped cmdline.Reach) []string {
	words := []string{w.original, w.rewritten()}
	if w.changesSplitting() {
		words = append(words, "sh", "bash", "zsh")
	}
	if slices.ContainsFunc(w.runners, func(r cmdline.Runner) bool { return !r.IsLiteral() }) {
		for _, argv := range wrapped.Commands {
			words = append(words, cmdline.Program(argv[0]))
		}
	}
	return words
}
