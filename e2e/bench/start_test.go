package bench

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"omx/shared/mcptest"
)

// BenchmarkServerStart reports each server's time from spawn to tools/list, and
// its resident memory after that.
func BenchmarkServerStart(b *testing.B) {
	if os.Getenv(binVar) == "" {
		b.Skip("run make bench")
	}
	for _, s := range suites() {
		if s.operations[0].tool == "" {
			continue
		}
		b.Run(s.name, func(b *testing.B) { startServer(b, s.newRig(b, 0), s.binary, s.serverArgs...) })
		b.Run(s.name+" omx", func(b *testing.B) { startServer(b, s.newRig(b, 0), "omx", "mcp-serve", s.name) })
		if peer := os.Getenv(peerVar); peer != "" && s.peerServer != "" {
			b.Run(s.name+" upstream", func(b *testing.B) {
				startServer(b, s.newRig(b, 0), "node", filepath.Join(peer, "dist/mcp", s.peerServer))
			})
		}
	}
}

func startServer(b *testing.B, r *rig, program string, args ...string) {
	var times []time.Duration
	var resident int64
	for range maxRuns {
		start := time.Now()
		r.server = mcptest.Start(b, r.env.Command(program, args...))
		if _, err := r.server.Request("tools/list", `{}`); err != nil {
			b.Fatal(err)
		}
		times, resident = append(times, time.Since(start)), r.server.Memory("VmRSS")
		r.close()
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[maxRuns/2]), "ns/op")
	b.ReportMetric(float64(resident)/1e6, "MB")
}
