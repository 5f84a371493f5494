package rollout

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"omx/shared/codex"
)

// Settings are what a turn runs with.
type Settings struct {
	Model    string
	Effort   string
	Tier     string // the service tier, such as "priority", where the record has one
	Dir      string
	Approval string // the approval policy, such as "never"
	Mode     string // the collaboration mode: "default" or "plan"

	profile string // the permission profile, as JSON
}

// Settings decodes a KindSettings record.
func (r *Record) Settings() (settings Settings, ok bool) {
	payload, ok := r.payload(KindSettings)
	if !ok {
		return settings, false
	}
	if r.is("thread_settings_applied") {
		payload = payload.Get("thread_settings")
	}
	for key, value := range payload.ForEach {
		switch key.Str {
		case "model":
			settings.Model = value.Str
		case "effort", "reasoning_effort":
			settings.Effort = value.Str
		case "service_tier":
			settings.Tier = value.Str
		case "cwd":
			settings.Dir = codex.PathOf(value.Str)
		case "approval_policy":
			settings.Approval = value.Str
		case "collaboration_mode":
			settings.Mode = value.Get("mode").Str
		case "permission_profile":
			settings.profile = value.Raw
		}
	}
	return settings, true
}

// LatestSettings returns the settings of a log's latest turn, which no hook
// event describes. It reports false if the last [LookBack] bytes do not say.
func LatestSettings(path string) (Settings, bool) {
	for record, err := range Backward(path, LookBack) {
		if err != nil {
			break
		}
		if record.is("turn_context") {
			return record.Settings()
		}
	}
	return Settings{}, false
}

// Sandbox returns what the turn's commands are confined to.
func (s Settings) Sandbox() (codex.Sandbox, error) {
	caller, err := codex.CallerFromMeta(fmt.Appendf(nil, `{"codex/sandbox-state":{"permissionProfile":%s}}`, s.profile))
	if err != nil {
		return codex.Sandbox{}, err
	}
	caller.Dir = s.Dir
	return caller.Sandbox()
}

// Turn is the start or the end of a turn. A turn whose Codex was killed has no end.
type Turn struct {
	ID       string
	Mode     string // at the start: "default" or "plan"
	Aborted  bool
	Error    string // why it failed
	Answer   string // the last message
	Duration time.Duration
}

// Turn decodes a KindTurnStart or KindTurnEnd record.
func (r *Record) Turn() (turn Turn, ok bool) {
	if r.Kind != KindTurnStart && r.Kind != KindTurnEnd {
		return turn, false
	}
	payload, ok := r.payload(r.Kind)
	turn.Aborted = r.is("turn_aborted")
	for key, value := range payload.ForEach {
		switch key.Str {
		case "turn_id":
			turn.ID = value.Str
		case "collaboration_mode_kind":
			turn.Mode = value.Str
		case "last_agent_message":
			turn.Answer = value.Str
		case "duration_ms":
			turn.Duration = time.Duration(value.Int()) * time.Millisecond
		case "error":
			if value.Type != gjson.Null {
				turn.Error = cmp.Or(value.Get("message").Str, value.String())
			}
		}
	}
	return turn, ok
}
