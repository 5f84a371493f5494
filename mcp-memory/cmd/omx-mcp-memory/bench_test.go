package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"omx/shared/testenv"
)

// withNotes returns a project with count notes of a dozen words each.
func withNotes(b *testing.B, count int) *testenv.Env {
	words := strings.Fields(`the a of to in when must before after request response body closed connection retry
		parseHTTPHeader cart_total billing migration staging deploy timeout cache index 포트는 데이터베이스 build flaky`)
	random := rand.New(rand.NewPCG(1, 2))
	notes := make([]string, count)
	for i := range notes {
		content := fmt.Sprint("case", i)
		for range 12 {
			content += " " + words[random.IntN(len(words))]
		}
		notes[i] = fmt.Sprintf("    {\n      \"category\": \"test\",\n      \"content\": %q,\n      \"timestamp\": \"2026-01-02T03:04:%02d.%03dZ\"\n    }",
			content, i/1000%60, i%1000)
	}
	env := withUpstreamFiles(b)
	env.Write(memoryPath, "{\n  \"notes\": [\n"+strings.Join(notes, ",\n")+"\n  ]\n}")
	return env
}

// With 10,000 notes, each of these should take at most 20 ms.
func BenchmarkTools(b *testing.B) {
	for _, count := range []int{100, 10_000} {
		for _, call := range []struct{ tool, arguments string }{
			{"memory_search", `{"query":"closed connection header"}`},
			{"memory_briefing", `{}`},
			{"project_memory_add_note", `{"category":"c","content":"note $"}`},
			{"notepad_write_working", `{"content":"note $"}`},
		} {
			b.Run(fmt.Sprint(call.tool, "/", count), func(b *testing.B) {
				client := serve(b, withNotes(b, count))
				for i := 0; b.Loop(); i++ {
					client.Call(call.tool, strings.Replace(call.arguments, "$", fmt.Sprint(i), 1))
				}
			})
		}
	}
}

func BenchmarkBriefCommand(b *testing.B) {
	env := withNotes(b, 10_000)
	for b.Loop() {
		env.Run("omx-mcp-memory", "brief")
	}
}
