package price

// Date is when the table was last checked, and Source is against what.
const (
	Date   = "2027-01-05"
	Source = "OpenAI's API prices, as LiteLLM lists them"
)

// The GPT-5 rows and gpt-6-astra are those of the LiteLLM table in ccusage 20.0.24.
// The later ones are from LiteLLM's notes on each model's release (docs.litellm.ai/blog and
// github.com/BerriAI/litellm/discussions) and developers.openai.com/api/docs/models.
var table = []struct {
	model string
	Rates
}{
	{"gpt-5", Rates{Input: 1.25, Cached: 0.125, Output: 10}},
	{"gpt-5-codex", Rates{Input: 1.25, Cached: 0.125, Output: 10}},
	{"gpt-5-mini", Rates{Input: 0.25, Cached: 0.025, Output: 2}},
	{"gpt-5-nano", Rates{Input: 0.05, Cached: 0.005, Output: 0.4}},
	{"gpt-5.1", Rates{Input: 1.25, Cached: 0.125, Output: 10}},
	{"gpt-5.1-codex", Rates{Input: 1.25, Cached: 0.125, Output: 10}},
	{"gpt-5.1-codex-max", Rates{Input: 1.25, Cached: 0.125, Output: 10}},
	{"gpt-5.1-codex-mini", Rates{Input: 0.25, Cached: 0.025, Output: 2}},
	{"gpt-5.2", Rates{Input: 1.75, Cached: 0.175, Output: 14}},
	{"gpt-5.2-codex", Rates{Input: 1.75, Cached: 0.175, Output: 14}},
	{"gpt-5.3-codex", Rates{Input: 1.75, Cached: 0.175, Output: 14, Fast: 2}},
	{"gpt-5.3-codex-spark", Rates{Input: 1.75, Cached: 0.175, Output: 14}},
	{"gpt-5.4", Rates{Input: 2.5, Cached: 0.25, Output: 15, Fast: 2, Long: true}},
	{"gpt-5.4-mini", Rates{Input: 0.75, Cached: 0.075, Output: 4.5, Fast: 2}},
	{"gpt-5.4-nano", Rates{Input: 0.2, Cached: 0.02, Output: 1.25}},
	{"gpt-5.4-pro", Rates{Input: 30, Cached: 30, Output: 180, Long: true}},
	{"gpt-5.5", Rates{Input: 5, Cached: 0.5, Output: 30, Fast: 2.5, Long: true}},
	{"gpt-5.5-pro", Rates{Input: 30, Cached: 30, Output: 180, Long: true}},
	{"gpt-5.6", Rates{Input: 4, Cached: 0.4, Output: 20, Fast: 2, Long: true}},
	{"gpt-5.6-sol", Rates{Input: 4, Cached: 0.4, Output: 20, Fast: 2, Long: true}},
	{"gpt-5.6-terra", Rates{Input: 2, Cached: 0.2, Output: 12, Fast: 2, Long: true}},
	{"gpt-5.6-luna", Rates{Input: 0.2, Cached: 0.02, Output: 1.2, Fast: 2, Long: true}},
	{"gpt-6-astra", Rates{Input: 10, Cached: 1, Output: 50, Fast: 2, Long: true}},
	{"gpt-6-sol", Rates{Input: 2, Cached: 0.2, Output: 10, Fast: 2, Long: true}},
	{"gpt-6-luna", Rates{Input: 0.1, Cached: 0.01, Output: 0.5, Fast: 2, Long: true}},
	{"gpt-6.1-sol", Rates{Input: 2, Cached: 0.1, Output: 10, Fast: 2, Long: true}},
	{"gpt-6.1-terra", Rates{Input: 1, Cached: 0.05, Output: 5, Fast: 2, Long: true}},
	{"gpt-6.2-sol", Rates{Input: 2, Cached: 0.1, Output: 10, Fast: 2, Long: true}},
	{"gpt-6.2-astra", Rates{Input: 8, Cached: 0.4, Output: 40, Fast: 2, Long: true}},
	{"gpt-6.3-astra", Rates{Input: 8, Cached: 0.4, Output: 40, Fast: 2, Long: true}},
}

// The rules that OpenAI applies on top of a model's rates.
const (
	longRequest      = 272_000 // input tokens
	longInputFactor  = 2
	longOutputFactor = 1.5
	cacheWriteFactor = 1.25
	flexFactor       = 0.5
)
