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
	hasGoals := e.on.Goals && goals.MayConcern(goals.Project(found, e.Dir), e.SessionID)
	var w unfinished
	if e.on.Modes {
		w.mode = activeMode(found, e.SessionID)
	}
	if !hasGoals && w.mode == nil {
		return reply{}, nil
	}
	t := readTurn(e)
	if t.plansOnly {
		return reply{}, nil
	}
	if hasGoals {
		w.Report, err = goalReport(ctx, e, t.began)
		if err != nil {
			return reply{}, err
		}
	}
	var r reply
	if w.holds(ctx, t, found.Root) {
		r = reply{Decision: "block", Reason: w.sendBack(ctx, e, t)}
	} else {
		_ = t.save() // only a turn whose id has no time needs this
		r = reply{Warning: strings.Join(w.Notices, "\n")}
	}
	r.Reason, _ = redact.Text(r.Reason)
	r.Warning, _ = redact.Text(r.Warning)
	return r, nil
}

// unfinished is the work that could hold a turn, and what the person hears if none does.
type unfinished struct {
	goals.Report
	mode *mode // nil if none is active
}

func (w *unfinished) tell(notices ...string) { w.Notices = append(w.Notices, notices...) }

func (w *unfinished) isEmpty() bool { return len(w.Open) == 0 && w.mode == nil }

// holds drops the work that is not this turn's, and reports whether the rest may hold it.
func (w *unfinished) holds(ctx context.Context, t *turn, root string) bool {
	isFirstStop := t.count.Continuations == 0
	if t.onlyTalked && isFirstStop {
		return false
	}
	w.countLostLedger(t)
	if w.isEmpty() && len(w.Waiting) == 0 {
		return false
	}
	tree, err := worktree.Read(ctx, root)
	if err != nil {
		w.tell("omx could not tell whether this turn's work is done: " + err.Error())
		return false
	}
	changedFiles := t.changedFiles(tree)
	if isFirstStop && !changedFiles {
		w.keepTouched(t.began)
	}
	if changedFiles && len(w.Open) == 0 && !w.Progressed {
		w.tell(summaries(w.Waiting)...)
	}
	if w.mode != nil && w.mode.isSpent() {
		w.tell(w.mode.summary() + " It has reached its max_iterations.")
		w.mode = nil
	}
	if w.isEmpty() {
		return false
	}
	limit := t.carryOn(tree.Hash)
	if limit != "" {
		w.tell(summaries(w.Open)...)
		if w.mode != nil {
			w.tell(w.mode.summary())
		}
		w.tell(limit)
	}
	return limit == ""
}

// countLostLedger makes a ledger that has to be recovered an open goal of the session
// that worked with it. Any other only hears of it.
func (w *unfinished) countLostLedger(t *turn) {
	if w.Lost == nil {
		return
	}
	if len(w.Open) == 0 && !t.ranGoalCommand() {
		w.tell(w.Lost.Summary)
		return
	}
	w.Lost.Touched = true
	w.Open = []goals.Unmet{*w.Lost}
}

func (w *unfinished) keepTouched(since time.Time) {
	w.Open = slices.DeleteFunc(w.Open, func(g goals.Unmet) bool { return !g.Touched })
	if w.mode != nil && w.mode.written.Before(since) {
		w.mode = nil
	}
}

// sendBack returns what the model is told: the first goal in full, and the names of the others.
func (w *unfinished) sendBack(ctx context.Context, e event, t *turn) string {
	var parts []string
	if len(w.Open) > 0 {
		parts = append([]string{w.Open[0].Summary, w.Open[0].Advice}, summaries(w.Open[1:])...)
	}
	if w.mode != nil {
		w.mode.countIteration(ctx, e)
		parts = append(parts, w.mode.summary(), w.mode.advice())
	}
	if t.mayBeLastContinuation() {
		// `codex exec` shows the person no hook's message, only the model's.
		parts = append(parts, "If you stop now, begin your answer by telling the user that this is not done.")
	}
	return strings.Join(parts, "\n")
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
