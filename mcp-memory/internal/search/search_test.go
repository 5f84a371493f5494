package search

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"omx/mcp-memory/internal/entry"
)

func notes(texts ...string) []*entry.Entry {
	var entries []*entry.Entry
	for _, text := range texts {
		entries = append(entries, &entry.Entry{Kind: entry.Note, Text: text})
	}
	return entries
}

func TestTheBestHit(t *testing.T) {
	entries := notes(
		"parseHTTPHeaders drops empty values", "MAX_RETRY_COUNT is five", "We use PostgreSQL on GitHub",
		"Authentication goes through the gateway", "로컬 DB 포트는 5433", norm.NFD.String("배포는 금요일에 하지 않는다"),
		"API 키 는 금고에", "数据库迁移不能修改", "Запуск тестов требует Docker", "Wrap errors with %w and -->",
		"The billing tests are flaky", "Billing is owned by the payments group", "mysql is gone",
	)
	for query, want := range map[string]string{
		"headers": "parseHTTP", "parse_http": "parseHTTP", "retryCount": "MAX_RETRY", "retries": "MAX_RETRY",
		"postgres": "PostgreSQL", "postgresql": "PostgreSQL", "github": "GitHub", "auth": "Authentication",
		"포트": "5433", "포트를": "5433", "금요일": norm.NFD.String("배포"), "키를": "금고", "迁移": "数据库",
		"ТЕСТЫ": "Docker", "-->": "Wrap", "why is the billing test flaky": "flaky", "MySQL": "mysql",
	} {
		if hits, _ := Rank(entries, query, 3); len(hits) == 0 || !strings.Contains(hits[0].Excerpt, want) {
			t.Errorf("%q: got %v, want %q first", query, hits, want)
		}
	}
	if hits, total := Rank(entries, "kubernetes", 3); total != 0 {
		t.Errorf("got %v for a word that is nowhere", hits)
	}
	if hits, total := Rank(entries, "billing", 1); len(hits) != 1 || total != 2 {
		t.Errorf("got %d of %d hits, want 1 of 2", len(hits), total)
	}
}

func TestOfEqualHitsTheNewerComesFirst(t *testing.T) {
	entries := notes("port 5432", "port 5433", "port 5431")
	entries[0].Time, entries[1].Time, entries[2].Time = "2026-01-02", "2026-01-03", "2026-01-01"
	if hits, _ := Rank(entries, "port", 2); hits[0].Index != 1 || hits[1].Index != 0 {
		t.Errorf("got %v", hits)
	}
}

func TestALongEntryShowsItsMatch(t *testing.T) {
	padding := strings.Repeat("가나 ", 500)
	hits, _ := Rank(notes(padding+"Needles"+padding), "needle", 1)
	if got := hits[0].Excerpt; !strings.Contains(got, "Needles") || len(got) > excerptSize+6 {
		t.Errorf("got %q", got)
	}
}
