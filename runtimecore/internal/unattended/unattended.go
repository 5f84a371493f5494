// Package unattended drives Codex, turn after turn, until a goal is complete or stopped.
package unattended

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/runtimecore/internal/goal"
	"omx/shared/codex"
	"omx/shared/fault"
)

// Outcome is why a run ended.
type Outcome string

// The outcomes.
const (
	Complete   Outcome = "complete"
	Stopped    Outcome = "stopped"  // it was blocked, failed or abandoned
	Weakened   Outcome = "weakened" // it is complete, but not with the checks that it had
	TurnLimit  Outcome = "turn_limit"
	TimeLimit  Outcome = "time_limit"
	TokenLimit Outcome = "token_limit"
)

var (
	errTimeLimit  = errors.New("the time limit is reached")
	errTokenLimit = errors.New("the token limit is reached")
)

// Run is the settings of one unattended run.
type Run struct {
	Ledger    goal.Ledger
	Checks    goal.Runner // its Sandbox is set by Drive
	MaxTurns  int
	MaxTime   time.Duration
	MaxTokens int64
	Model     string   // empty for the user's
	Settings  []string // Codex's, each as KEY=VALUE
	// TurnEnded is told of each turn that Codex finished.
	TurnEnded func(progress Result, answer string)
}

// Result is how far a run has come.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Session string  `json:"session,omitzero"` // for `codex resume`
	Turns   int     `json:"turns"`
	Tokens  int64   `json:"tokens"`
}

// Drive works on a goal until there is an outcome. A completion counts only once
// Drive has run the checks itself, so it rests on nothing that the agent recorded.
func (r Run) Drive(ctx context.Context, id string) (Result, error) {
	program, err := codex.NativeProgram()
	if err != nil {
		return Result{}, fmt.Errorf("finding Codex: %w", err)
	}
	flags := codex.OverrideFlags(append([]string{`sandbox_mode="workspace-write"`}, r.Settings...)...)
	r.Checks.Sandbox = slices.Concat([]string{program, "sandbox"}, flags, []string{"--"})
	if r.Model != "" {
		flags = append(flags, "--model", r.Model)
	}
	original, err := r.begin(ctx, id)
	if err != nil {
		return Result{}, err
	}

	ctx, cancel := context.WithTimeoutCause(ctx, r.MaxTime, errTimeLimit)
	defer cancel()
	thread := &thread{program: program, flags: flags, dir: r.Ledger.Root, maxTokens: r.MaxTokens}
	outcome, err := r.loop(ctx, thread, original)
	switch {
	case err == nil:
	case errors.Is(err, errTokenLimit):
		outcome, err = TokenLimit, nil
	case errors.Is(context.Cause(ctx), errTimeLimit):
		outcome, err = TimeLimit, nil
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	return thread.result(outcome), err
}

func (r Run) begin(ctx context.Context, id string) (goal.Goal, error) {
	g, err := r.Ledger.Find(id)
	switch {
	case err != nil:
		return g, err
	case len(g.Checks) == 0:
		return g, fault.New(fault.InvalidInput, "%s has no checks, so nothing could show that it is done; add one with `%s`",
			g.ID, goal.Suggest("amend "+g.ID+" --check COMMAND --reason WHY"))
	case g.Open() && g.Status != goal.InProgress:
		return r.Ledger.Do(ctx, goal.Move{ID: g.ID, To: goal.InProgress})
	}
	return g, nil
}

func (r Run) loop(ctx context.Context, thread *thread, original goal.Goal) (Outcome, error) {
	for {
		g, claim, err := r.examine(ctx, original.ID)
		if err != nil {
			return "", err
		}
		switch {
		case g.Status == goal.Blocked || g.Status == goal.Failed || g.Status == goal.Abandoned:
			return Stopped, nil
		case g.Status == goal.Complete && (claim.Standing == goal.Weakened || !g.Demands(original)):
			return Weakened, nil
		case claim.Standing == goal.Holds:
			return Complete, nil
		case thread.tokens.Load() >= r.MaxTokens:
			return TokenLimit, nil
		case thread.turns >= r.MaxTurns:
			return TurnLimit, nil
		}
		unmet := r.Ledger.Unmet(g, claim)
		prompt := unmet.Summary + "\n" + unmet.Advice
		if thread.turns == 0 {
			prompt = assignment(g) + prompt
		}
		answer, err := thread.turn(ctx, prompt)
		if err != nil && !errors.Is(err, errTokenLimit) {
			return "", err
		}
		if err == nil {
			r.TurnEnded(thread.result(""), answer)
		}
	}
}

// examine returns the goal, after running its checks if it is said to be complete.
func (r Run) examine(ctx context.Context, id string) (goal.Goal, goal.Claim, error) {
	g, err := r.Ledger.Find(id)
	if goal.IsSealError(err) {
		if _, err := r.Ledger.Recover(ctx); err != nil {
			return g, goal.Claim{}, err
		}
		g, err = r.Ledger.Find(id)
	}
	if err != nil {
		return g, goal.Claim{}, err
	}
	if g.Status == goal.Complete && len(g.Checks) > 0 {
		if _, err := r.Ledger.Rerun(ctx, []goal.Goal{g}, r.Checks); err != nil {
			return g, goal.Claim{}, err
		}
		g, err = r.Ledger.Find(id)
		if err != nil {
			return g, goal.Claim{}, err
		}
	}
	claim, err := goal.ClaimOf(g, r.Ledger.Tree(ctx))
	return g, claim, errors.Join(err, r.Ledger.AdvanceSeal(ctx))
}

func assignment(g goal.Goal) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Work on this goal until it is met. No one is there to answer questions.\n\nTitle: %s\n", g.Title)
	if g.Objective != "" {
		fmt.Fprintf(&text, "Objective: %s\n", g.Objective)
	}
	for _, command := range g.Checks {
		fmt.Fprintf(&text, "Check: %s\n", command)
	}
	for _, pattern := range g.Protect {
		fmt.Fprintf(&text, "Must not change: %s\n", pattern)
	}
	return text.String() + "\n"
}
