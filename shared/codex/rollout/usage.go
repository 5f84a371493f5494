package rollout

import (
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Tokens counts as Codex does: Input includes Cached and CacheWrite, and Output includes Reasoning.
type Tokens struct {
	Input     int64 `json:"input"`
	Cached    int64 `json:"cached"`
	Output    int64 `json:"output"`
	Reasoning int64 `json:"reasoning"`
	Total     int64 `json:"total"`

	CacheWrite int64 `json:"cacheWrite,omitzero"`
}

// Plus returns the sum.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Cached + u.Cached, t.Output + u.Output, t.Reasoning + u.Reasoning, t.Total + u.Total, t.CacheWrite + u.CacheWrite}
}

// Minus returns the difference.
func (t Tokens) Minus(u Tokens) Tokens {
	return t.Plus(Tokens{-u.Input, -u.Cached, -u.Output, -u.Reasoning, -u.Total, -u.CacheWrite})
}

// Usage is Codex's count after a response. It repeats counts freely, and a
// fork's totals start at its parent's, so add them up with a [Meter].
type Usage struct {
	Last  Tokens // of the latest request
	Total Tokens // of the thread so far; zero if the record has only limits

	limits string // as JSON, which more of the line may follow
}

// Usage decodes a KindUsage record.
func (r *Record) Usage() (Usage, bool) {
	payload, ok := r.payload(KindUsage)
	// A count has no free text, so a name in quotes can only be a key. Searching for it
	// is several times faster than walking down to it, and costs are nearly all this.
	member := func(quotedName string) string {
		_, rest, _ := strings.Cut(payload.Raw, quotedName)
		return strings.TrimLeft(rest, ": ")
	}
	if r.is("token_usage_record") {
		return Usage{Last: tokensOf(member(`"usage"`)), Total: tokensOf(member(`"thread_token_usage"`))}, ok
	}
	return Usage{tokensOf(member(`"last_token_usage"`)), tokensOf(member(`"total_token_usage"`)), member(`"rate_limits"`)}, ok
}

// tokensOf reads the object of whole numbers with which text starts.
func tokensOf(text string) (tokens Tokens) {
	text, isObject := strings.CutPrefix(text, "{")
	if !isObject {
		return tokens
	}
	text, _, _ = strings.Cut(text, "}")
	for member := range strings.SplitSeq(text, ",") {
		name, digits, _ := strings.Cut(member, ":")
		count, _ := strconv.ParseInt(strings.TrimSpace(digits), 10, 64) // null counts as 0
		switch strings.TrimSpace(name) {
		case `"input_tokens"`:
			tokens.Input = count
		case `"cached_input_tokens"`:
			tokens.Cached = count
		case `"cache_write_input_tokens"`:
			tokens.CacheWrite = count
		case `"output_tokens"`:
			tokens.Output = count
		case `"reasoning_output_tokens"`:
			tokens.Reasoning = count
		}
	}
	// Not total_tokens: when the context overflows, Codex sets that to the window's size.
	tokens.Total = tokens.Input + tokens.Output
	return tokens
}

// Limits is how much of a ChatGPT plan's allowance was used.
type Limits struct {
	ID      string // such as "codex"; some models have an allowance of their own
	Plan    string
	Windows []Window // none with an API key
	Reached string   // which limit refused a request, if one did
}

// Window is one period of an allowance.
type Window struct {
	Minutes     int64
	UsedPercent float64
	Resets      time.Time // zero if the log does not say
}

// HasLimits reports, without decoding them, whether a plan's windows came with the count.
func (u Usage) HasLimits() bool { return strings.Contains(u.limits, `"used_percent"`) }

// Limits returns the rate limits that came with the count.
func (u Usage) Limits() (limits Limits) {
	for key, value := range gjson.Parse(u.limits).ForEach {
		switch key.Str {
		case "limit_id":
			limits.ID = value.Str
		case "plan_type":
			limits.Plan = value.Str
		case "rate_limit_reached_type":
			limits.Reached = value.Str
		case "primary", "secondary":
			if value.IsObject() {
				limits.Windows = append(limits.Windows, windowOf(value))
			}
		}
	}
	return limits
}

func windowOf(fields gjson.Result) Window {
	window := Window{Minutes: fields.Get("window_minutes").Int(), UsedPercent: fields.Get("used_percent").Float()}
	if seconds := fields.Get("resets_at").Int(); seconds > 0 {
		window.Resets = time.Unix(seconds, 0)
	}
	return window
}
