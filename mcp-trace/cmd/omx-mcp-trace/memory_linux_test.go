package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"omx/shared/mcptest"
	"omx/shared/testenv"
)

// The gigabyte is stored compressed, so that the test needs little disk.
func TestAGigabyteIsReadInLittleMemory(t *testing.T) {
	env := testenv.New(t, binDir)
	path := addRollouts(t, env, codeMode, env.Project)[0]
	head, turn, _ := strings.Cut(env.Read(path), "\n")
	file, err := os.Create(path + ".zst")
	if err != nil || os.Remove(path) != nil {
		t.Fatal("replacing the rollout:", err)
	}
	defer file.Close()
	out, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		t.Fatal(err)
	}
	write := func(text string, times int) {
		for range times {
			if _, err := io.WriteString(out, text); err != nil {
				t.Fatal(err)
			}
		}
	}
	turns := 1 << 30 / len(turn)
	if testenv.HasRaceDetector() { // which multiplies time and memory, so CI runs this test without it too
		turns /= 100
	}
	write(head+"\n"+`{"type":"new_kind","payload":{"x":"`, 1)
	write(strings.Repeat("x", 1<<10), 10<<10)
	write("\"}}\nnull\n", 1)
	write(turn, turns)
	write(`{"type":"token_usage_record","payload":{"usage":{"input_tokens":5}`, 1)
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}

	server := mcptest.Start(t, env.Command("omx-mcp-trace"))
	want(t, server.Call("trace_summary", `{}`), "turns.total", turns, "tokens.total", 71974*turns, "damagedLines", 2)
	if peak := server.Memory("VmHWM"); peak > 100<<20 && !testenv.HasRaceDetector() {
		t.Errorf("the server took %d MB", peak>>20)
	}
}
