package terms

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"parseHTTPHeaders_v2":    "parse HTTP Headers v2",
		"MAX_SIZE kebab-case":    "MAX SIZE kebab case",
		"URLs IDsOf sha256Sum":   "URLs IDs Of sha256 Sum",
		"IOError aB X":           "IO Error a B X",
		"\ufeffÜberGröße Привет": "Über Größe Привет",
		"JWT인증을 새 토큰":            "JWT 인증 증을 새 토큰",
		"サーバー設定":                 "サー ーバ バー ー設 設定",
		"a\xffb\r\n":             "a b",
	} {
		var got []string
		for start, end := range Words([]byte(text)) {
			got = append(got, text[start:end])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormsOfAWordShareATerm(t *testing.T) {
	if a, b := Query("retryConnections"), Query("Retries connecting"); !slices.Equal(a, b) {
		t.Errorf("%q and %q differ", a, b)
	}
}

func TestQuery(t *testing.T) {
	for question, want := range map[string]string{
		"How are the routes routed?": "rout",
		"where":                      "where",
		"?!":                         "",
	} {
		if got := strings.Join(Query(question), " "); got != want {
			t.Errorf("Query(%q) = %q, want %q", question, got, want)
		}
	}
}

func TestBM25(t *testing.T) {
	if got := BM25(IDF(1, 2), 1, 10, 10); math.Abs(got-math.Ln2) > 1e-9 {
		t.Errorf("one match in an average document scores %v, want ln 2", got)
	}
	if IDF(5, 5) <= 0 || BM25(1, 2, 100, 10) >= BM25(1, 2, 10, 10) {
		t.Error("a common term must count, and a long document must count less")
	}
}

func FuzzWords(f *testing.F) {
	f.Add([]byte("HTTPServer 인증을 URLs \xff"))
	f.Fuzz(func(t *testing.T, text []byte) {
		previous := -1
		for start, end := range Words(text) {
			if start <= previous || end <= start || Stem(string(text[start:end])) == "" {
				t.Fatalf("word %d:%d after one at %d", start, end, previous)
			}
			previous = start
		}
	})
}

func BenchmarkWords(b *testing.B) {
	text := []byte(strings.Repeat("\tif err := parseHTTPHeader(ctx, max_size); err != nil { // reads it\n", 1000))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		for range Words(text) {
		}
	}
}
