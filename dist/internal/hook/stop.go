package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/shared/goals"
	"omx/shared/jsondoc"
	"omx/shared/project"
	"omx/shared/redact"
	"omx/shared/userconfig"
	"omx/shared/worktree"
)

const (
	goalProduct = "runtime"
	modeProduct = "state"

	// goalTimeout leaves time to hash a very large tree.
	goalTimeout = 2 * time.Minute
	maxListed   = 5 // goals in one message
)

func stopHook() Hook {
	return Hook{
		Name: "stop", Event: "Stop", Timeout: goalTimeout,
		Purpose: "sends the model back while its goal or mode is unfinished",
		serves:  func(p product.Product) bool { return p.Name == goalProduct || p.Name == modeProduct },
		isOn:    func(on userconfig.Automatic) bool { return on.Goals || on.Modes },
		answer:  stop,
	}
}

// stop decides whether a turn may end. It runs no check.
func stop(ctx context.Context, e event) (reply, error) {
	if err := project.CheckName("session_id", e.SessionID); err != nil {
		return reply{}, err
	}
	found, err := project.Find(e.Dir)
	if err != nil {
		return reply{}, err
	}
	hasGoals := e.on.Goals && goals.MayConcern(found, e.SessionID)
	var modes []mode
	if e.on.Modes {
		modes = activeModes(found, e.SessionID)
	}
	if !hasGoals && len(modes) == 0 {
		return reply{}, nil
	}
	t := readTurn(e)
	if t.plansOnly {
		return reply{}, nil
	}
	var report goals.Report
	if hasGoals {
		report, err = goalReport(ctx, e, t.began)
		if err != nil {
			return reply{}, err
		}
	}
	r, err := holdOrRelease(ctx, e, t, found.Root, report, modes)
	r.Reason, _ = redact.Text(r.Reason)
	r.Warning, _ = redact.Text(r.Warning)
	return r, err
}

func holdOrRelease(ctx context.Context, e event, t *turn, root string, report goals.Report, modes []mode) (reply, error) {
	open, notices := report.Open, report.Notices
	if report.Lost != nil && !t.onlyTalked {
		lost := *report.Lost
		lost.Touched = len(open) > 0 || t.ranGoalCommand()
		open = nil
		if lost.Touched {
			open = append(open, lost)
		} else {
			notices = append(notices, lost.Summary)
		}
	}
	nothingOpen := len(open)+len(modes)+len(report.Waiting) == 0
	if nothingOpen || (t.onlyTalked && t.count.Continuations == 0) {
		return t.release(notices), nil
	}

	tree, err := worktree.Read(ctx, root)
	if err != nil {
		return t.release(append(notices, "omx could not tell whether this turn's work is done: "+err.Error())), nil
	}
	changedFiles := t.changedFiles(tree)
	if !changedFiles && t.count.Continuations == 0 {
		open = slices.DeleteFunc(open, func(g goals.Unmet) bool { return !g.Touched })
		modes = slices.DeleteFunc(modes, func(m mode) bool { return m.written.Before(t.began) })
	}
	if changedFiles && len(open) == 0 && !report.Progressed {
		notices = append(notices, summaries(report.Waiting)...)
	}
	for _, m := range modes {
		if m.isSpent() {
			notices = append(notices, m.summary()+" It has reached its max_iterations, so the turn ends here.")
		}
	}
	modes = slices.DeleteFunc(modes, mode.isSpent)
	if len(open)+len(modes) == 0 {
		return t.release(notices), nil
	}

	if limit := t.carryOn(tree.Hash); limit != "" {
		notices = append(notices, summaries(open)...)
		for _, m := range modes {
			notices = append(notices, m.summary())
		}
		return t.release(append(notices, limit)), nil
	}
	r := sendBack(ctx, e, open, modes)
	if t.mayBeLastContinuation() {
		// `codex exec` shows the person no hook's message, only the model's.
		r.Reason += "\nIf you stop now, begin your answer by telling the user that this is not done."
	}
	return r, nil
}

// sendBack gives the model the first goal in full, and names the others.
func sendBack(ctx context.Context, e event, open []goals.Unmet, modes []mode) reply {
	var parts []string
	if len(open) > 0 {
		parts = append([]string{open[0].Summary, open[0].Advice}, summaries(open[1:])...)
	}
	for _, m := range modes {
		m.countIteration(ctx, e)
		parts = append(parts, m.summary(), m.advice())
	}
	return reply{Decision: "block", Reason: strings.Join(parts, "\n")}
}

func summaries(unmet []goals.Unmet) (lines []string) {
	for _, g := range unmet[:min(len(unmet), maxListed)] {
		lines = append(lines, g.Summary)
	}
	if more := len(unmet) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("%d more goals are not met.", more))
	}
	return lines
}

// goalReport is empty if the runtime is not installed.
func goalReport(ctx context.Context, e event, since time.Time) (report goals.Report, err error) {
	printed, err := e.ask(ctx, goalProduct, "turn", "--session", e.SessionID, "--since", strconv.FormatInt(since.UnixMilli(), 10))
	if errors.Is(err, locate.ErrNotInstalled) {
		return report, nil
	}
	if err == nil {
		err = jsondoc.Unmarshal([]byte(printed), &report)
	}
	return report, err
}

// ask runs a product's binary as the event's session would.
func (e event) ask(ctx context.Context, name string, args ...string) (string, error) {
	p, err := product.Named(name)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, goalTimeout)
	defer cancel()
	return locate.Ask(ctx, p, locate.Question{Args: args, Dir: e.Dir, SessionID: e.SessionID})
}
