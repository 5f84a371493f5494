package index

import (
	"go/build"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/outline"
	"omx/shared/project"
)

func TestPrefilterNeverHidesAMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.SampledFrom([]rune("aAqQ_1éÉ"))
		name, content := rapid.StringOfN(letters, 1, 3, -1).Draw(t, "name"), rapid.StringOf(letters).Draw(t, "content")
		if want := strings.Contains(strings.ToLower(content), strings.ToLower(name)); ParseQuery(name).mayOccurIn([]byte(content)) != want {
			t.Fatalf("want %v", want)
		}
	})
}

func TestWaysToNameASymbol(t *testing.T) {
	serve := outline.Definition{Name: "Serve", Container: "Server"}
	for query, want := range map[string]bool{
		"Serve": true, "Server.Serve()": true, "(*Server).Serve": true, "Server::Serve": true, "Server#Serve": true,
		"http.Server.Serve": true, "server.Server.Serve": true,
		"serve": false, "erver.Serve": false, "mail.Server.Serve": false, "Server": false,
	} {
		if ParseQuery(query).Names("net/http/server.go", serve) != want {
			t.Errorf("%q: want %v", query, want)
		}
	}
}

func FuzzParseQuery(f *testing.F) {
	f.Add("(*Server).Serve()", []byte("func (s *Server) Serve()"))
	f.Add("A.#b", []byte("#b"))
	f.Fuzz(func(t *testing.T, text string, content []byte) {
		if q := ParseQuery(text); q.Name != "" && !q.mayOccurIn(append(content, q.Name...)) && utf8.Valid(content) && utf8.ValidString(text) {
			t.Fatalf("%q is hidden from its own query", q.Name)
		}
	})
}

// BenchmarkGoTree has targets of 1 s for a first search and 150 ms for later ones.
func BenchmarkGoTree(b *testing.B) {
	root, err := project.RealPath(filepath.Join(build.Default.GOROOT, "src"))
	if err != nil {
		b.Fatal(err)
	}
	search := func(x *Index, query string) {
		if result, err := x.Search(b.Context(), &workspace.Workspace{}, root, ParseQuery(query)); err != nil || result.Len() == 0 {
			b.Fatalf("%d matches, %v", result.Len(), err)
		}
	}
	for _, query := range []string{"ServeHTTP", "Get", "e"} {
		b.Run("first/"+query, func(b *testing.B) {
			for b.Loop() {
				search(new(Index), query)
			}
		})
		b.Run("later/"+query, func(b *testing.B) {
			x := new(Index)
			search(x, "e")
			for b.Loop() {
				search(x, query)
			}
		})
	}
}
