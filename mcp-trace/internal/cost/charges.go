// Package cost adds up money and tokens: Codex's own requests, and those that our programs made.
package cost

import (
	"cmp"
	"context"
	"iter"

	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/usage"
	"omx/shared/codex/rollout"
	"omx/shared/spend"
)

// Bill is the priced requests in a scope.
type Bill struct {
	*usage.Usage
	prices price.List
	calls  []spend.Call
}

// Read gathers the requests in scope.
func Read(ctx context.Context, scope history.Scope) (*Bill, error) {
	return billOf(usage.Read(ctx, scope))
}

// Glance is Read within the limits of usage.Glance.
func Glance(ctx context.Context, scope history.Scope) (*Bill, error) {
	return billOf(usage.Glance(ctx, scope))
}

func billOf(used *usage.Usage, err error) (*Bill, error) {
	if err != nil {
		return nil, err
	}
	prices, err := price.Load()
	if err != nil {
		return nil, err
	}
	calls, err := spend.Calls()
	used.Note(err)
	return &Bill{used, prices, calls}, nil
}

// charge is one request, with its price and whose it is.
type charge struct {
	usage.Request
	usd     price.Dollars
	priced  bool
	session string // empty for a call of ours outside any session
	project string
	tool    string // set for a call of ours
}

func (b *Bill) charges(projects map[string]string) iter.Seq[*charge] {
	return func(yield func(*charge) bool) {
		var c charge
		var rates price.Rates
		take := func(request usage.Request) bool {
			request.Model = cmp.Or(request.Model, price.UnknownModel)
			if request.Tariff != c.Tariff {
				rates, c.priced = b.prices.For(request.Model, request.Tier)
			}
			input, output := rates.Cost(request.Tokens)
			c.Request, c.usd = request, price.Dollars(input+output)
			return yield(&c)
		}
		logs := make(map[string]*history.Log)
		for i := range b.Logs {
			log := &b.Logs[i]
			logs[log.Thread], c.session, c.project = log, log.Root, projects[log.Name]
			for request := range b.Requests(log) {
				if !take(request) {
					return
				}
			}
		}
		for _, call := range b.calls {
			if log := logs[call.Session]; log != nil && call.Session != "" {
				c.session, c.project = log.Root, projects[log.Name]
			} else if b.Session == "" && b.Holds(call.Project) {
				c.session, c.project = "", b.ProjectOf(call.Project)
			} else {
				continue
			}
			c.tool = call.Tool
			tokens := rollout.Tokens{Input: call.Input, Cached: call.Cached, Output: call.Output, Total: call.Input + call.Output}
			request := usage.Request{Millis: call.Time.UnixMilli(), Tariff: usage.Tariff{Model: call.Model}, Tokens: tokens}
			if b.Covers(request.Millis) && !take(request) {
				return
			}
		}
	}
}

// Sum is some requests' tokens and cost. Input includes Cached, and Output includes Reasoning.
type Sum struct {
	Tokens int64 `json:"tokens"`
	// USD is the cost of the requests that have a price. It is null if there are only others.
	USD            *price.Dollars `json:"usd"`
	UnpricedTokens int64          `json:"unpricedTokens,omitzero"`
	Input          int64          `json:"input"`
	Cached         int64          `json:"cached"`
	Output         int64          `json:"output"`
	Reasoning      int64          `json:"reasoning"`
	Requests       int            `json:"requests"`
}

func (s *Sum) add(c *charge) {
	s.Requests++
	s.Tokens, s.Input, s.Cached = s.Tokens+c.Tokens.Total, s.Input+c.Tokens.Input, s.Cached+c.Tokens.Cached
	s.Output, s.Reasoning = s.Output+c.Tokens.Output, s.Reasoning+c.Tokens.Reasoning
	if !c.priced {
		s.UnpricedTokens += c.Tokens.Total
		return
	}
	if s.USD == nil {
		s.USD = new(price.Dollars)
	}
	*s.USD += c.usd
}

// Dollars returns the cost of the requests that have a price.
func (s Sum) Dollars() price.Dollars {
	if s.USD == nil {
		return 0
	}
	return *s.USD
}
