package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/mcptest"
	"omx/shared/testenv"
)

func repeatCall(b *testing.B, env *testenv.Env, tool, arguments string) {
	client := mcptest.Start(b, env.Command("omx-mcp-trace"))
	for b.Loop() {
		client.Call(tool, arguments)
	}
}

func BenchmarkUpstreamTurns(b *testing.B) {
	env := testenv.New(b, binDir)
	writeTurns(env, 200_000)
	b.Run("summary", func(b *testing.B) { repeatCall(b, env, "trace_summary", `{}`) })
	b.Run("last 1000", func(b *testing.B) { repeatCall(b, env, "trace_timeline", `{"last":1000}`) })
}

func BenchmarkOneLongRollout(b *testing.B) {
	for _, folder := range []string{codeMode, "0.80.0"} {
		b.Run(folder, func(b *testing.B) {
			env := testenv.New(b, binDir)
			path := addRollouts(b, env, folder, env.Project)[0]
			head, turns, _ := strings.Cut(env.Read(path), "\n")
			text := head + "\n" + strings.Repeat(turns, 100<<20/len(turns))
			env.Write(path, text)
			b.SetBytes(int64(len(text)))
			repeatCall(b, env, "trace_summary", `{}`)
		})
	}
}

func BenchmarkSessionAmong5000(b *testing.B) {
	env := testenv.New(b, binDir)
	path := addRollouts(b, env, codeMode, env.Project)[0]
	text := strings.ReplaceAll(env.Read(path), env.Project, "/home/dev/other")
	for i := range 5000 {
		id := fmt.Sprintf("01a2d749-c1f6-72b2-aa4e-%012d", i)
		env.Write(filepath.Join(filepath.Dir(path), "rollout-2027-01-02T17-00-00-"+id+".jsonl"), strings.ReplaceAll(text, codeModeThread, id))
	}
	repeatCall(b, env, "trace_summary", `{"session_id":"`+codeModeThread+`"}`)
}
