// Package replay walks through a scope's requests once, for both their causes and their savings.
package replay

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/request"
	"omx/mcp-trace/internal/savings"
	"omx/mcp-trace/internal/why"
	"omx/shared/codex"
	"omx/shared/codex/rollout"
)

// Result is what a replay found.
type Result struct {
	Why     *why.Why // nil unless it was asked for
	Savings *savings.Savings
	Basis
}

// Basis is what a result rests on.
type Basis struct {
	Unpriced []string `json:"unpriced,omitempty"` // models whose tokens count, but are in no sum of dollars
	history.Sources
}

// unpricedModels is a follower that collects the models that have no price.
type unpricedModels struct {
	history.Scope
	names map[string]bool
}

func (unpricedModels) Add(request.Piece) {}
func (unpricedModels) Compact()          {}

func (u unpricedModels) Request(sent *request.Request) {
	if !sent.Priced && u.Covers(sent.Answered.UnixMilli()) {
		u.names[cmp.Or(sent.Model, price.UnknownModel)] = true
	}
}

// Run replays the logs in scope.
func Run(ctx context.Context, scope history.Scope, withCauses bool) (*Result, error) {
	prices, err := price.Load()
	if err != nil {
		return nil, err
	}
	home, err := codex.Home()
	if err != nil {
		return nil, err
	}
	selection := history.NewSelection(scope)
	if err := selection.Find(ctx); err != nil {
		return nil, err
	}
	if selection.LacksSession() {
		return nil, selection.NoSuchSession()
	}
	evidence, err := savings.LoadEvidence()
	selection.Note(err)

	var mu sync.Mutex
	projects, causes, saved, unpriced := selection.Projects(), why.NewTally(), savings.NewTally(), make(map[string]bool)
	err = selection.EachLog(ctx, func(log *history.Log, records rollout.Records) error {
		replay, thread := savings.NewReplay(ctx, scope, log, evidence), why.NewThread(scope, home, projects[log.Name])
		models := unpricedModels{scope, make(map[string]bool)}
		followers := []request.Follower{replay, models}
		if withCauses {
			followers = append(followers, thread)
		}
		damaged, err := request.Walk(records, prices, followers...)
		replay.Finish()
		selection.NoteDamage(damaged)

		mu.Lock()
		defer mu.Unlock()
		saved.Add(replay, log.Root, projects[log.Name])
		causes.Add(thread)
		maps.Copy(unpriced, models.names)
		return err
	})
	result := &Result{Savings: saved.Result(), Basis: Basis{slices.Sorted(maps.Keys(unpriced)), selection.Sources()}}
	if withCauses {
		result.Why = causes.Result(result.Savings)
	}
	return result, err
}
