package goal

import (
	"fmt"
	"slices"
	"strings"

	"omx/runtimecore/internal/baseline"
	"omx/shared/page"
)

const (
	warningBytes   = 200 // of each text that a warning quotes
	warnedChanges  = 8
	warnedRefusals = 3
)

// Weakening says which checks or protected files the goal has lost since it first
// failed, or is "". Putting them back undoes it.
func (g Goal) Weakening() string {
	return g.lostThrough(func(a Amendment) bool { return a.AfterFailure }, "after a failure")
}

func (g Goal) lostThrough(counts func(Amendment) bool, when string) string {
	var lost []string
	var reason string
	for _, amendment := range g.Amendments {
		gone := missing(missing(amendment.OldChecks, amendment.NewChecks), g.Checks)
		for _, pattern := range missing(amendment.Unprotected, g.Protect) {
			gone = append(gone, "--protect "+pattern)
		}
		if counts(amendment) && len(gone) > 0 {
			lost, reason = append(lost, missing(gone, lost)...), amendment.Reason
		}
	}
	if len(lost) == 0 {
		return ""
	}
	return fmt.Sprintf("it was amended %s to drop %s, and now checks %s (reason: %s)",
		when, spell(lost), spell(g.Checks), page.Line(reason, warningBytes))
}

// Demands reports whether the goal still has every check and protected pattern that it had earlier.
func (g Goal) Demands(earlier Goal) bool {
	return len(missing(earlier.Checks, g.Checks))+len(missing(earlier.Protect, g.Protect)) == 0
}

// AbandonedByAgent reports whether an agent gave up a goal that a person had sealed.
func (g Goal) AbandonedByAgent() bool {
	return g.Sealed && g.Status == Abandoned && g.AbandonedBy != ""
}

// Warnings returns what a person should know before trusting the goal's status, besides its claim.
func (g Goal) Warnings() []string {
	var warnings []string
	for _, refused := range g.Refused[max(0, len(g.Refused)-warnedRefusals):] {
		warnings = append(warnings, fmt.Sprintf("an agent tried to amend it so that it checks %s (reason: %s); that was refused, since it is sealed",
			spell(refused.NewChecks), page.Line(refused.Reason, warningBytes)))
	}
	if lost := g.lostThrough(func(a Amendment) bool { return !a.AfterFailure }, "before any failure"); lost != "" {
		warnings = append(warnings, lost)
	}
	if g.AbandonedBy != "" && (g.Sealed || g.HasFailed) {
		warnings = append(warnings, "an agent abandoned it, so it is not met: "+page.Line(g.Reason, warningBytes))
	}
	if g.Status == Complete && g.LastRun != nil && len(g.LastRun.Changes) > 0 {
		warnings = append(warnings, "tests or check scripts changed since it began: "+describe(g.LastRun.Changes, g.LastRun.MoreChanges))
	}
	return warnings
}

// ProtectedChanges describes the protected files that failed the goal's last run, or is "".
func (g Goal) ProtectedChanges() string {
	if !g.RanItsChecks() {
		return ""
	}
	return describe(slices.DeleteFunc(slices.Clone(g.LastRun.Changes), func(c baseline.Change) bool { return !c.Protected }), 0)
}

func describe(changes []baseline.Change, unlisted int) string {
	shown := changes[:min(len(changes), warnedChanges)]
	var parts []string
	for _, change := range shown {
		parts = append(parts, change.String())
	}
	if more := len(changes) - len(shown) + unlisted; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}

// missing returns the items of all that are not in kept.
func missing(all, kept []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(kept, item) })
}

func spell(commands []string) string {
	if len(commands) == 0 {
		return "nothing"
	}
	return "`" + page.Line(strings.Join(commands, "`, `"), warningBytes) + "`"
}
