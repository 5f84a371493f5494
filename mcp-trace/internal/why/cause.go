package why

import (
	"cmp"
	"path/filepath"
	"strings"

	"omx/mcp-trace/internal/request"
	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
)

// Cause is why tokens were sent.
type Cause string

// The causes.
const (
	Instructions Cause = "instructions"
	Prompts      Cause = "prompts"
	OwnOutput    Cause = "the agent's own output"
	Reads        Cause = "reads"
	ReReads      Cause = "re-reads"
	Searches     Cause = "searches"
	Git          Cause = "git and GitHub"
	Tests        Cause = "tests"
	Builds       Cause = "builds, linters and installs"
	CILogs       Cause = "CI logs"
	Commands     Cause = "other commands"
	Tools        Cause = "other tools"
	Polls        Cause = "polls"
	CacheMisses  Cause = "cache misses"
	Inherited    Cause = "history of a fork or revert"
	Unexplained  Cause = "unexplained"
)

// The names of the kinds of instruction that advice can be given on.
const (
	codexOwn  = "Codex's own"
	toolLists = "tool lists"
	skills    = "skills"
	apps      = "apps"
	plugins   = "plugins"
	agents    = "AGENTS.md"
)

// key is a cause, and what within it.
type key struct {
	cause Cause
	name  string
}

// keyOfMessage tells what the person typed from what Codex sends in their name.
func keyOfMessage(piece request.Piece) key {
	text := strings.TrimSpace(piece.Text)
	tag, _, _ := strings.Cut(text[:min(len(text), 40)], ">")
	switch tag {
	case "<skills_instructions", "<skill":
		return key{Instructions, skills}
	case "<apps_instructions":
		return key{Instructions, apps}
	case "<plugins_instructions", "<recommended_plugins":
		return key{Instructions, plugins}
	case "<user_instructions":
		return key{Instructions, agents}
	case "<environment_context", "<turn_aborted":
		return key{Instructions, codexOwn}
	case "<subagent_notification":
		return key{Tools, "subagents"}
	}
	switch piece.Name {
	case "assistant":
		return key{OwnOutput, "messages"}
	case "agent":
		return key{Tools, "subagents"}
	case "user":
		return key{Prompts, ""}
	}
	if strings.HasPrefix(tag, "<omx-") {
		return key{Instructions, "OMX's notes"}
	}
	return key{Instructions, codexOwn}
}

// splitAgents parts the user's own AGENTS.md from the project's. Codex sends them as
// one message, with the working directory in its first line.
func splitAgents(message string) (own, project string) {
	if own, project, both := strings.Cut(message, "\n--- project-doc ---\n"); both {
		return own, project
	}
	if first, _, _ := strings.Cut(message, "\n"); strings.TrimSpace(first) == request.AgentsMark {
		return message, ""
	}
	return "", message
}

func agentsKey(folder string) key { return key{Instructions, filepath.Join(folder, agents)} }

func keyOfOutput(action *rollout.Action) key {
	if action == nil {
		return key{Commands, "(printed by a script)"}
	}
	if action.Tool != rollout.ToolShell {
		return key{Tools, action.Tool}
	}
	main := cmdline.Main(cmdline.DescribeScript(action.Command))
	name := cmp.Or(main.Name, "(computed by a script)")
	switch {
	case main.Kind == cmdline.Search, main.Answer == cmdline.Matches, main.Answer == cmdline.Paths:
		return key{Searches, name}
	case main.Kind == cmdline.Read:
		return key{Reads, name}
	case main.Kind == cmdline.Git, main.Kind == cmdline.GitHub:
		return key{Git, name}
	case main.Kind == cmdline.Test:
		return key{Tests, name}
	case main.Kind == cmdline.CILog:
		return key{CILogs, name}
	case main.Kind.IsRunner():
		return key{Builds, name}
	}
	return key{Commands, name}
}
