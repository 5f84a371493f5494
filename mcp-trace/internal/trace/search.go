package trace

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/omxlog"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/redact"
)

// A hit shows this many bytes in all, and this many characters before the match.
const (
	snippetBytes = 200
	snippetLead  = 50
)

// Hit is a prompt, answer or command that matches.
type Hit struct {
	key       activity.Key
	Timestamp string `json:"timestamp"`
	Session   string `json:"session_id"`
	Kind      string `json:"kind"`
	Snippet   string `json:"snippet"`
}

// Matches is the newest hits, newest first.
type Matches struct {
	Total  int    `json:"total"`
	Cursor string `json:"cursor,omitempty"` // leads to older hits
	Hits   []Hit  `json:"hits"`
	history.Sources
}

// Search finds the texts that hold every word of query, in any letter case.
func Search(ctx context.Context, scope history.Scope, query string, limit int, cursor string) (*Matches, error) {
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 || len(words) > 50 {
		return nil, fault.New(fault.InvalidInput, "query must have 1 to 50 words")
	}
	before, err := parseCursor(cursor)
	if err != nil {
		return nil, err
	}
	s, err := open(scope)
	if err != nil {
		return nil, err
	}
	defer s.close()

	hits := newest[Hit]{limit: min(limit, fitsBudget), before: before, keyOf: func(h *Hit) activity.Key { return h.key }}
	look := func(key activity.Key, kind, body string, session func() string) {
		if body, at := match(body, words); at >= 0 && hits.wants(key) {
			hits.add(Hit{key: key, Session: activity.Keep(session()), Kind: kind, Snippet: keepFrom(body, at)})
		}
	}
	sink := activity.Sink{Text: func(text activity.Text) {
		look(text.Key, text.Kind, text.Body, func() string { return text.Session })
	}}
	sources, err := s.run(ctx, collector{Sink: sink, turnLine: func(line omxlog.TurnLine) {
		key := line.Key
		look(key, "prompt", line.Input(), line.Thread)
		key.Offset++
		look(key, "answer", line.Output(), line.Thread)
	}})
	if err != nil {
		return nil, err
	}
	shown := hits.sorted()
	slices.Reverse(shown)
	for i, hit := range shown {
		shown[i].Timestamp, shown[i].Snippet = eventlog.FormatTime(hit.key.Time()), page.Line(hit.Snippet, snippetBytes)
	}
	matches := &Matches{Total: hits.total, Hits: page.Fit(shown, page.ListBudget), Sources: sources}
	if len(matches.Hits) < hits.older {
		matches.Cursor = formatCursor(matches.Hits[len(matches.Hits)-1].key)
	}
	return matches, nil
}

// match returns the masked text and where the words are in it, or -1. A match
// inside a secret does not count, or queries could spell the secret out.
func match(text string, words []string) (masked string, at int) {
	at = find(text, words)
	if at < 0 {
		return "", -1
	}
	masked, secrets := redact.Text(text)
	if secrets > 0 {
		at = find(masked, words)
	}
	return masked, at
}

// find returns the position, in characters, of the words as a phrase or else of
// the first one, or -1 if one is missing.
func find(text string, words []string) int {
	lower := strings.ToLower(text)
	for _, word := range words {
		if !strings.Contains(lower, word) {
			return -1
		}
	}
	at := strings.Index(lower, strings.Join(words, " "))
	if at < 0 {
		at = strings.Index(lower, words[0])
	}
	return utf8.RuneCountInString(lower[:at])
}

// keepFrom copies a text from a little before the character at.
func keepFrom(text string, at int) string {
	if at <= snippetLead {
		return activity.Keep(text)
	}
	for range at - snippetLead {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return "…" + activity.Keep(strings.TrimSpace(text))
}
