package savings

import (
	"cmp"
	"slices"
	"time"

	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
	"omx/shared/hold"
)

// shortestPoll is how long Codex lets an empty poll wait at the least.
const shortestPoll = 5 * time.Second

const notHeld = "polled, but not known to end by itself"

// skipPolls marks the polls that a hold would have spared. The first of a run is
// always needed, since it shows that the model waits, and so is the last, which fetches the result.
func (r *Replay) skipPolls() {
	var polls int       // in a row, of those that are still sent
	var until time.Time // the end of the latest hold
	var stale bool      // a script was running when that hold began
	for i := range r.steps {
		s := &r.steps[i]
		if !s.OnlyPolls() {
			polls, until, stale = 0, time.Time{}, false
			continue
		}
		continues := i+1 < len(r.steps) && sameCommands(s.Polled, r.steps[i+1].Polled)
		if !continues {
			polls, until, stale = polls+1, time.Time{}, false
			continue
		}
		// The model must collect that script's old result before it can poll again.
		if s.Answered.Before(until) && !stale && len(s.held) == 0 {
			s.skipped = true
			continue
		}
		polls++
		next, begins := r.steps[i+1], r.steps[i+1].Ready
		if stale && until.After(begins) {
			begins = until
		}
		length := holdFor(s.Polled, polls, begins)
		until, stale = begins.Add(length), length > 0 && !stale && next.AfterScript && !isOwnScript(s.Polled)
		if length == 0 && polls > 1 && r.scope.Covers(s.Answered.UnixMilli()) {
			r.miss(missKey{nameOf(s.Polled[0].Command), notHeld}, 1, s.Tokens.Input)
		}
	}
}

// isOwnScript reports commands that run inside the script that started them, so that its result is theirs.
func isOwnScript(polled []*rollout.Action) bool {
	return !slices.ContainsFunc(polled, func(a *rollout.Action) bool { return a.Process != "" })
}

func sameCommands(a, b []*rollout.Action) bool { return len(a) > 0 && slices.Equal(a, b) }

func holdFor(polled []*rollout.Action, polls int, now time.Time) time.Duration {
	length := hold.Longest
	for _, action := range polled {
		wait := hold.Wait{Script: action.Command, Polls: polls, Ran: now.Sub(action.Started), TTY: action.TTY, Output: action.Output}
		length = min(length, hold.For(wait))
	}
	return length
}

// pollsSpared counts the polls that would have filled the real holds before a
// request, at the pace of the poll that led to them.
func (r *Replay) pollsSpared(i int) int64 {
	if i == 0 {
		return 0
	}
	s, poll := r.steps[i], r.steps[i-1]
	pace := s.Ready.Sub(poll.Ready) - lengthOf(poll.held)
	return int64(lengthOf(s.held) / max(pace, shortestPoll))
}

func lengthOf(holds []hold.Record) (length time.Duration) {
	for _, record := range holds {
		length += time.Duration(record.Milliseconds) * time.Millisecond
	}
	return length
}

func nameOf(script string) string {
	return cmp.Or(cmdline.Main(cmdline.DescribeScript(script)).Name, "(computed by a script)")
}
