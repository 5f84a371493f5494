package hook

import (
	"context"
	"slices"
	"strings"

	"omx/dist/internal/product"
	"omx/shared/codex"
	"omx/shared/goals"
	"omx/shared/jsondoc"
	"omx/shared/project"
	"omx/shared/redact"
	"omx/shared/userconfig"
)

// updateGoalTool ends the name of Codex's tool, which some versions put in a namespace.
const updateGoalTool = "update_goal"

func updateGoalHook() Hook {
	return Hook{
		Name: "update-goal", Event: "PreToolUse", Matcher: "^(goals_*)?" + updateGoalTool + "$", Timeout: goalTimeout,
		Purpose: "keeps Codex's own goal active while a checked goal is open",
		serves:  func(p product.Product) bool { return p.Name == goalProduct },
		isOn:    func(on userconfig.Automatic) bool { return on.Goals },
		answer:  guardCodexGoal,
	}
}

// guardCodexGoal denies completing Codex's goal, which has no checks, while one of ours is not met.
func guardCodexGoal(ctx context.Context, e event) (reply, error) {
	status := jsondoc.AsObject(e.Input.Rest).Text("status")
	if !strings.HasSuffix(e.Tool, updateGoalTool) || status != "complete" {
		return reply{}, nil
	}
	if err := project.CheckName("session_id", e.SessionID); err != nil {
		return reply{}, err
	}
	found, err := project.Find(e.Dir)
	if err != nil || !goals.MayConcern(goals.Project(found, e.Dir), e.SessionID) {
		return reply{}, err
	}
	report, err := goalReport(ctx, e, readTurn(e).began)
	unmet := slices.Concat(report.Open, report.Stopped, report.Waiting)
	if report.Lost != nil {
		unmet = []goals.Unmet{*report.Lost}
	}
	if err != nil || len(unmet) == 0 {
		return reply{}, err
	}
	reason, _ := redact.Text(strings.Join([]string{
		"The goal cannot be marked complete while a checked goal is open. If that one is blocked, so is this.",
		unmet[0].Summary, unmet[0].Advice,
	}, "\n"))
	return reply{Output: codex.HookOutput{Permission: "deny", PermissionReason: reason}}, nil
}
