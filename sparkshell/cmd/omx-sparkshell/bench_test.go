//go:build unix

package main

import (
	"runtime"
	"strings"
	"syscall"
	"testing"

	"omx/shared/testenv"
)

// BenchmarkStartUp's target: "wrapped" takes at most 3 ms more than "direct".
func BenchmarkStartUp(b *testing.B) {
	env := testenv.New(b, binDir)
	b.Run("direct", func(b *testing.B) {
		for b.Loop() {
			env.Run("true")
		}
	})
	b.Run("wrapped", func(b *testing.B) {
		for b.Loop() {
			env.Run("omx-sparkshell", "true")
		}
	})
}

// BenchmarkLongOutput's target: 500 MB at 200 MB/s or more, in at most 64 MB.
func BenchmarkLongOutput(b *testing.B) {
	const line = "2026-01-02T03:04:05Z INFO worker 17 handled request 4711 in 12 ms\n"
	const copies = 500
	env := testenv.New(b, binDir)
	block := strings.Repeat(line, 1_000_000/len(line))
	env.Write("block", block)
	env.Write("server", "#!/bin/sh\nexec cat"+strings.Repeat(" block", copies)+"\n")
	b.SetBytes(int64(copies * len(block)))
	for b.Loop() {
		cmd := env.Command("omx-sparkshell", "./server")
		if err := cmd.Run(); err != nil {
			b.Fatal(err)
		}
		if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok && runtime.GOOS == "linux" {
			b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MB")
		}
	}
}
