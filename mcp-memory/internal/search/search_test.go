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

// In each case one rule alone decides. The loser comes first, so it would win a tie.
func TestRankingRules(t *testing.T) {
	for _, c := range []struct{ rule, query, loser, winner string }{
		{"the phrase as typed", "cache key", "key cache", "cache key"},
		{"all terms over the rarest one", "redis cache", "redis redis redis", "cache of redis now"},
		{"a rare term over a common one", "cache kafka", "cache queue", "kafka queue"},
		{"a repeated term", "kafka", "kafka queue", "kafka kafka"},
		{"a short entry", "kafka", "kafka and much else", "kafka"},
		{"a word over its start", "auth", "authorise", "auth rule"},
		{"a word's form over its start", "test", "testbed", "testing"},
		{"a word's start over its middle", "sql", "mysqld", "sqlite"},
		{"a word over a common root", "configuration", "config set up", "configuration"},
		{"a word split by capitals over its start", "github", "githubs1", "GitHub x"},
		{"no weight for small words", "kafka the", "the the the kafka", "kafka is here"},
	} {
		hits, _ := Rank(notes(c.loser, c.winner, "cache one", "cache two"), c.query, 4)
		if len(hits) < 2 || hits[0].Index != 1 {
			t.Errorf("%s: got %v", c.rule, hits)
		}
	}
}

func TestLabelsAndReasonsAreSearched(t *testing.T) {
	entries := []*entry.Entry{{Label: "deploy", Text: "a"}, {Context: "outage", Text: "b"}}
	if _, total := Rank(entries, "deploy outage", 2); total != 2 {
		t.Errorf("got %d hits, want 2", total)
	}
}

func TestWhatCountsAsTheSameWord(t *testing.T) {
	texts := []string{
		"Le café est fermé", "Zurich office", norm.NFD.String("Tiếng Việt"), "Łódź", "мой", "мои", "ガス", "カス",
		"The parser is C++17", "The driver is C", "The client is C#.", "See Cart#total and count++",
	}
	for query, want := range map[string]int{
		"cafe": 0, "FERMÉ": 0, "Zürich": 1, "viet": 2, "lodz": 3, "мой": 4, "ガス": 6,
		"C++": 8, "c++": 8, "C": 9, "c#": 10, "cart": 11, "count": 11,
	} {
		if hits, total := Rank(notes(texts...), query, 3); total != 1 || hits[0].Index != want {
			t.Errorf("%q: got %v, want only %q", query, hits, texts[want])
		}
	}
	hits, _ := Rank(notes(strings.Repeat("é ", 900)+"déjà"+strings.Repeat(" x", 900)), "deja", 1)
	if !strings.Contains(hits[0].Excerpt, "déjà") {
		t.Errorf("the excerpt misses the match: %q", hits[0].Excerpt)
	}
}
