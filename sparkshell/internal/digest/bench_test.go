package digest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

// loads are outputs that strain different parts of the reader. Each returns its nth line.
var loads = []struct {
	name string
	argv []string
	line func(r *rand.Rand, n int) string
}{
	{"server log", nil, func(r *rand.Rand, n int) string {
		return fmt.Sprintf("2026-03-01T10:00:%02d.%03d INFO GET /v1/%s/%d 200 %dms\n", n%60, n%1000, word(r, 1), n, r.IntN(90))
	}},
	{"passing tests", []string{"go", "test", "-v"}, func(r *rand.Rand, _ int) string {
		name := word(r, 12)
		return fmt.Sprintf("=== RUN   Test%s\n--- PASS: Test%s (0.00s)\n", name, name)
	}},
	{"distinct failures", []string{"make"}, func(r *rand.Rand, n int) string {
		return fmt.Sprintf("src/%s.c:%d:3: error: unknown type %s in %s\n", word(r, 6), n, word(r, 8), word(r, 8))
	}},
	{"matches", []string{"rg", "x"}, func(r *rand.Rand, n int) string {
		return fmt.Sprintf("src/module%d/file.go:%d:\treturn lookup(%s, x)\n", n/20, n, word(r, 12))
	}},
	{"numbers", []string{"./count"}, func(_ *rand.Rand, n int) string { return fmt.Sprintln(n) }},
	{"yes", []string{"yes"}, func(*rand.Rand, int) string { return "y\n" }},
	{"one line", nil, func(r *rand.Rand, _ int) string { return word(r, 40) }},
}

func word(r *rand.Rand, length int) string {
	letters := make([]byte, length)
	for i := range letters {
		letters[i] = byte('a' + r.IntN(26))
	}
	return string(letters)
}

func generate(size int, line func(*rand.Rand, int) string) []byte {
	r := rand.New(rand.NewPCG(1, 2))
	var out bytes.Buffer
	for n := 0; out.Len() < size; n++ {
		out.WriteString(line(r, n))
	}
	return out.Bytes()
}

// BenchmarkLargeOutput digests 256 MB. The whole program is to manage 200 MB/s,
// which leaves the reader about 350 MB/s.
func BenchmarkLargeOutput(b *testing.B) {
	const chunk, rounds = 64 << 10, 16
	for _, load := range loads {
		b.Run(load.name, func(b *testing.B) {
			data := generate(16<<20, load.line)
			b.SetBytes(int64(rounds * len(data)))
			b.ReportAllocs()
			for b.Loop() {
				r := NewReader(load.argv)
				for range rounds {
					for at := 0; at < len(data); at += chunk {
						r.Write(Stdout, data[at:min(len(data), at+chunk)])
					}
				}
				r.Finish(Outcome{Known: true, ExitCode: 1}).Fit(4000, "")
			}
		})
	}
}

// BenchmarkSmallOutput measures what a digest costs a usual run.
func BenchmarkSmallOutput(b *testing.B) {
	data := generate(20<<10, loads[1].line)
	b.ReportAllocs()
	for b.Loop() {
		r := NewReader(loads[1].argv)
		r.Write(Stdout, data)
		r.Finish(Outcome{Known: true, ExitCode: 1}).Fit(4000, "")
	}
}
