// Package page keeps replies small: it cuts lists and documents to a budget, in
// a way that lets the caller ask for the rest.
package page

import (
	"unicode/utf8"

	"omx/shared/jsondoc"
)

// The default budgets, in bytes.
const (
	ListBudget     = 8000
	DocumentBudget = 32000
)

// Fit returns the leading items whose JSON fits the budget. The first item is
// always taken, so that paging makes progress.
func Fit[T any](items []T, budget int) []T {
	for i, item := range items {
		encoded, _ := jsondoc.Marshal(item) // a failure shows when the reply is encoded
		budget -= len(encoded) + 1
		if budget < 0 && i > 0 {
			return items[:i]
		}
	}
	return items
}

// More tells a caller that a list was cut. Embed it in the reply: it adds nothing
// to a list that is whole.
type More struct {
	Total      int `json:"total,omitzero"`
	NextOffset int `json:"next_offset,omitzero"`
}

// List returns the items from offset on that fit the budget.
func List[T any](items []T, offset, budget int) (shown []T, more More) {
	offset = min(max(offset, 0), len(items))
	shown = Fit(items[offset:], budget)
	if len(shown) < len(items) {
		more.Total = len(items)
	}
	if end := offset + len(shown); end < len(items) {
		more.NextOffset = end
	}
	return shown, more
}

// Part is one page of a document that is too long for a reply.
type Part struct {
	Paged      bool   `json:"paged"`
	TotalBytes int    `json:"total_bytes"`
	Offset     int    `json:"offset"`
	NextOffset int    `json:"next_offset,omitzero"`
	Content    string `json:"content"`
}

// Document returns the page of text that starts at the byte offset. The pages,
// joined, are the text. Paged is false if the one page is all of it.
func Document(text string, offset int) Part {
	offset = len(Clip(text, max(offset, 0)))
	content := text[offset:]
	if offset > 0 || len(text) > DocumentBudget {
		// Half the budget, because quoting JSON inside JSON can double it.
		content = Clip(content, DocumentBudget/2)
	}
	part := Part{Paged: len(content) < len(text), TotalBytes: len(text), Offset: offset, Content: content}
	if end := offset + len(content); end < len(text) {
		part.NextOffset = end
	}
	return part
}

// Clip returns the start of text, at most limit bytes, without splitting a character.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for end := limit; end >= 0 && end > limit-utf8.UTFMax; end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:limit]
}
