package digest

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden digests")

// TestGoldenDigests shows what a change of a weight or a rule does: run it with
// -update, and read the diff. A failed run is also digested inside a CI job.
func TestGoldenDigests(t *testing.T) {
	eachRunIn(t, "*", func(t *testing.T, r run) {
		got := r.digest().Text
		if r.Exit != 0 && !r.asked {
			got += "\nInside a CI job:\n" + r.inside(githubJob).digest().Text
		}
		golden := filepath.Join("testdata", "golden", filepath.Base(t.Name())+".txt")
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(golden); got != string(want) {
			t.Errorf("%v\ngot:\n%s\nwant:\n%s", err, got, want)
		}
	})
}
