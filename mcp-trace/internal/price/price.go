// Package price turns tokens into what the API would charge for them.
package price

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/codex/rollout"
	"omx/shared/userconfig"
)

// UnknownModel stands for the model in a log that names none.
const UnknownModel = "unknown"

// Rates are a model's prices in US dollars for a million tokens.
type Rates struct {
	Input, Cached, Output float64
	Fast                  float64 // the factor for the fast service tier; 0 if it has none
	Long                  bool    // a long request costs more
}

// List is the built-in prices, with the user's own over them.
type List struct {
	rates map[string]Rates
	// Own names the models whose prices come from the user's config.
	Own []string
}

// override is one model's entry in the [prices] table of the user's config.
type override struct {
	Input  *float64 `toml:"input"`
	Cached *float64 `toml:"cached"`
	Output *float64 `toml:"output"`
}

// Load returns the prices in force.
func Load() (List, error) {
	list := List{rates: make(map[string]Rates)}
	for _, row := range table {
		list.rates[row.model] = row.Rates
	}
	var own map[string]override
	if err := userconfig.Load("prices", &own); err != nil {
		return List{}, fmt.Errorf(`%w; a price reads "gpt-5.5" = { input = 5, cached = 0.5, output = 30 }`, err)
	}
	list.Own = slices.Sorted(maps.Keys(own))
	for _, model := range list.Own {
		name := strings.ToLower(model)
		rates, err := own[model].over(list.rates[name])
		if err != nil {
			path, _ := userconfig.Path() // it has just been read
			return List{}, fmt.Errorf("%s: the price of %q %w", path, model, err)
		}
		list.rates[name] = rates
	}
	return list, nil
}

func (o override) over(rates Rates) (Rates, error) {
	if o.Input == nil || o.Output == nil {
		return rates, errors.New("needs both input and output, in dollars for a million tokens")
	}
	rates.Input, rates.Cached, rates.Output = *o.Input, *cmp.Or(o.Cached, o.Input), *o.Output
	for _, rate := range []float64{rates.Input, rates.Cached, rates.Output} {
		if rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) {
			return rates, fmt.Errorf("must be 0 or more, not %v", rate)
		}
	}
	return rates, nil
}

// For returns a model's rates at a service tier, and false if it has no price. It
// sees through a provider's prefix and a snapshot's date, and guesses nothing else.
func (l List) For(model, tier string) (Rates, bool) {
	name := strings.ToLower(model)
	rates, priced := l.rates[name]
	if !priced {
		rates, priced = l.rates[plainName(name)]
	}
	factor := 1.0
	switch tier {
	case "priority", "fast":
		factor = cmp.Or(rates.Fast, 1)
	case "flex":
		factor = flexFactor
	}
	rates.Input, rates.Cached, rates.Output = factor*rates.Input, factor*rates.Cached, factor*rates.Output
	return rates, priced
}

func plainName(model string) string {
	const dateSuffix = "-" + time.DateOnly
	model = model[strings.LastIndexByte(model, '/')+1:]
	end := max(0, len(model)-len(dateSuffix))
	if _, err := time.Parse(dateSuffix, model[end:]); err == nil {
		return model[:end]
	}
	return model
}

// PerToken returns the dollars for one token of each kind, in a request with so much input.
func (r Rates) PerToken(input int64) (fresh, cached, output float64) {
	const million = 1e6
	if r.Long && input > longRequest {
		return longInputFactor * r.Input / million, longInputFactor * r.Cached / million, longOutputFactor * r.Output / million
	}
	return r.Input / million, r.Cached / million, r.Output / million
}

// Cost returns the dollars for one request's input, and for its output.
func (r Rates) Cost(tokens rollout.Tokens) (input, output float64) {
	perFresh, perCached, perOutput := r.PerToken(tokens.Input)
	fresh := float64(tokens.Input-tokens.Cached) + (cacheWriteFactor-1)*float64(tokens.CacheWrite)
	return fresh*perFresh + float64(tokens.Cached)*perCached, float64(tokens.Output) * perOutput
}

// Amount is input tokens, and what those of them that have a price cost.
type Amount struct {
	Tokens int64   `json:"tokens"`
	USD    Dollars `json:"usd"`
}

// Plus returns the sum.
func (a Amount) Plus(b Amount) Amount { return Amount{a.Tokens + b.Tokens, a.USD + b.USD} }

// Minus returns the difference.
func (a Amount) Minus(b Amount) Amount { return Amount{a.Tokens - b.Tokens, a.USD - b.USD} }

// Dollars is a sum of money. Its JSON is rounded to a millionth, so that the order of adding does not show.
type Dollars float64

// MarshalJSON implements json.Marshaler.
func (d Dollars) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, math.Round(float64(d)*1e6)/1e6, 'f', -1, 64), nil
}

// Percent returns part's share of whole, to one decimal place.
func Percent(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(1000*float64(part)/float64(whole)) / 10
}
