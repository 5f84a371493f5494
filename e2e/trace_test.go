package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"omx/shared/codextest"
	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

type traceSummary struct {
	Tokens struct {
		Total int `json:"total"`
	} `json:"tokens"`
	Modes    map[string]struct{} `json:"modes"`
	Session  string              `json:"session_id"`
	Rollouts int                 `json:"rollouts"`
}

func parseSummary(t *testing.T, text string) (summary traceSummary) {
	t.Helper()
	if err := jsondoc.Unmarshal([]byte(text[max(0, strings.Index(text, "{")):]), &summary); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return summary
}

func TestTraceCountsWhatTheModelBilled(t *testing.T) {
	mode := codextest.CodeMode
	script := []codextest.Step{
		mode.Tool("omx_state", "state_write", `{"mode":"ralph","active":true}`),
		mode.Tool("omx_trace", "trace_summary", `{}`),
		codextest.Say("first answer"),
		codextest.Function("collaboration", "spawn_agent", `{"task_name":"scout","message":"Look around."}`),
		codextest.Function("collaboration", "wait_agent", `{}`),
	}
	var next atomic.Int64
	model := codextest.NewModelFunc(t, func(r codextest.Request) codextest.Step {
		if !strings.Contains(r.Header.Get("x-codex-turn-metadata"), `"thread_source":"subagent"`) {
			if i := int(next.Add(1)) - 1; i < len(script) {
				return script[i]
			}
		}
		return codextest.Say("done")
	})
	env := installed(t, model)

	codextest.Run(t, env, mode)
	live := parseSummary(t, model.Outputs()[1])
	if _, ok := live.Modes["ralph"]; !ok || live.Session == "" || live.Tokens.Total == 0 {
		t.Fatalf("the session's view of itself: %+v", live)
	}
	codextest.Run(t, env, mode, "resume", live.Session)
	codextest.Run(t, env, mode, "fork", live.Session)
	codextest.Run(t, env, mode, "-c", "model_auto_compact_token_limit=100", "resume", live.Session)

	billed := 0
	for _, request := range model.Requests() {
		billed += request.Tokens()
	}
	if all := parseSummary(t, env.Run("omx", "trace", "summary")); all.Tokens.Total != billed || all.Rollouts != 3 {
		t.Errorf("got %d tokens in %d rollouts; want %d in 3", all.Tokens.Total, all.Rollouts, billed)
	}
	if own := parseSummary(t, env.Run("omx", "trace", "summary", "--session-id", live.Session)); own.Rollouts != 2 {
		t.Errorf("the session has %d rollouts; want its own and its subagent's, but not the fork's", own.Rollouts)
	}
	testenv.Want(t, env.Run("omx", "trace", "timeline"), `"type":"compaction"`, `"type":"mode_start"`, `"tool":"mcp__omx_state__state_write"`)
	testenv.Want(t, env.Run("omx", "trace", "search", "FIRST answer"), `"total":1`, live.Session)
}

func TestTraceShowsWhatTheOtherProductsRecorded(t *testing.T) {
	env := testenv.New(t, binDir)
	for _, command := range []string{
		`notepad write-working the-password-is-swordfish`,
		`notepad prune --days-old 0`,
		`project-memory purge swordfish`,
		`goal add --title Ship --check true`,
		`goal complete G001`,
		`runtime exec {"command":"QueueDispatch","request_id":"r1","target":"w1"} --compact`,
		`runtime exec {"command":"CreateMailboxMessage","message_id":"m1","from_worker":"a","to_worker":"b","body":"hi"}`,
		`runtime exec {"command":"SetWorkerState","worker":"w1","state":"starting"}`,
		`runtime exec {"command":"AcquireAuthority","owner":"lead","lease_id":"l1","leased_until":"2999-01-01T00:00:00Z"}`,
	} {
		env.Run("omx", strings.Fields(command)...)
	}
	var reply struct {
		Timeline []struct {
			Stream string `json:"stream"`
			Event  string `json:"event"`
			Detail string `json:"detail"`
		} `json:"timeline"`
	}
	if err := jsondoc.Unmarshal([]byte(env.Run("omx", "trace", "timeline", "--filter", "events")), &reply); err != nil {
		t.Fatal(err)
	}
	const want = "[{memory add } {memory prune } {memory purge } {goals GoalAdded G001-ship} {goals ChecksRan G001-ship} {goals GoalCompleted G001-ship} " +
		"{runtime DispatchQueued r1} {runtime archive } {runtime MailboxMessageCreated m1} {runtime WorkerStateChanged w1} {runtime AuthorityAcquired lead}]"
	if got := fmt.Sprint(reply.Timeline); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
