package rollout

import (
	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
)

// meter turns a thread's running totals into what each response cost. Codex
// repeats totals freely, and a fork's totals start at its parent's.
type meter struct {
	total           activity.Tokens
	logged          []byte // the text of total, to pass over a repeat without parsing it
	known           bool   // total has been set
	hasRecords      bool   // the log has token_usage_record, which token_count only repeats
	mayRepeatParent bool   // a fork that has had no response of its own yet
}

// record reads a token_usage_record.
func (m *meter) record(payload gjson.Result) activity.Tokens {
	var last, total activity.Tokens
	payload.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "usage":
			last = tokensOf(value)
		case "thread_token_usage":
			total = tokensOf(value)
		}
		return true
	})
	repeated := total == m.total && total != activity.Tokens{}
	m.total, m.known, m.hasRecords = total, true, true
	if repeated {
		return activity.Tokens{}
	}
	return last
}

// count reads a token_count event.
func (m *meter) count(event gjson.Result, forked bool) activity.Tokens {
	if m.hasRecords {
		return activity.Tokens{}
	}
	logged := event.Get("info.total_token_usage")
	if !logged.IsObject() || logged.Raw == string(m.logged) {
		return activity.Tokens{}
	}
	m.logged = append(m.logged[:0], logged.Raw...)
	before, known := m.total, m.known
	total := tokensOf(logged)
	m.total, m.known = total, true
	if total == before || !known && m.mayRepeatParent {
		return activity.Tokens{}
	}
	last := func() activity.Tokens { return tokensOf(event.Get("info.last_token_usage")) }
	restarted := total.Input < before.Input || total.Output < before.Output ||
		total.Input == event.Get("info.last_token_usage.input_tokens").Int() && total == last() // one field nearly always settles it
	if restarted || !known && forked {
		return last()
	}
	return total.Minus(before)
}

func tokensOf(usage gjson.Result) activity.Tokens {
	var tokens activity.Tokens
	usage.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "input_tokens":
			tokens.Input = value.Int()
		case "cached_input_tokens":
			tokens.Cached = value.Int()
		case "output_tokens":
			tokens.Output = value.Int()
		case "reasoning_output_tokens":
			tokens.Reasoning = value.Int()
		}
		return true
	})
	// Not total_tokens: when the context overflows, Codex sets that to the window's size.
	tokens.Total = tokens.Input + tokens.Output
	return tokens
}
