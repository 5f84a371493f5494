package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"omx/mcp-memory/internal/search"
	"omx/mcp-memory/internal/store"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

const (
	defaultHits  = 10
	mostHits     = 100
	longestQuery = 2000
)

type searchInput struct {
	Query   string `json:"query" required:"true"`
	Limit   int    `json:"limit" desc:"Default 10"`
	History bool   `json:"history" desc:"Also what was pruned, replaced or forgotten"`
}

type searchResult struct {
	Hits        []listed `json:"hits"`
	Total       int      `json:"total"`
	NotSearched string   `json:"not_searched,omitempty"`
	Conflict    string   `json:"conflict,omitempty"`
}

// Print implements mcpserver.Printer.
func (r searchResult) Print(w io.Writer) error {
	var text strings.Builder
	for _, hit := range r.Hits {
		fmt.Fprintln(&text, hit)
	}
	fmt.Fprintf(&text, "%d of %d matches\n", len(r.Hits), r.Total)
	if r.NotSearched != "" {
		fmt.Fprintln(&text, "Not searched:", r.NotSearched)
	}
	if r.Conflict != "" {
		fmt.Fprintln(&text, r.Conflict)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func searchTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "memory_search", Command: "project-memory search", Description: "Ranked search of the project memory and notepad."}
	return storeTool(cache, spec, func(_ context.Context, r request, in searchInput) (searchResult, error) {
		if strings.TrimSpace(in.Query) == "" || len(in.Query) > longestQuery || in.Limit < 0 {
			return searchResult{}, fault.New(fault.InvalidInput, "give a query of 1 to %d bytes, and a limit above 0", longestQuery)
		}
		entries, problem := r.Entries()
		current := len(entries)
		if in.History {
			archived, err := r.Archived(entries)
			entries, problem = append(entries, archived...), errors.Join(problem, err)
		}
		hits, total := search.Rank(entries, in.Query, min(cmp.Or(in.Limit, defaultHits), mostHits))
		if problem != nil && total == 0 {
			return searchResult{}, problem // "no match" would claim too much
		}
		result := searchResult{Total: total, Conflict: r.conflictNotice()}
		for _, hit := range hits {
			item := listedOf(entries[hit.Index], hit.Excerpt)
			item.Archived = hit.Index >= current
			result.Hits = append(result.Hits, item)
		}
		budget := page.ListBudget
		if in.Limit > defaultHits {
			budget = page.DocumentBudget
		}
		result.Hits = page.Fit(result.Hits, budget)
		if problem != nil {
			result.NotSearched = problem.Error()
		}
		return result, nil
	})
}
