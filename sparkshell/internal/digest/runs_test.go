package digest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

const defaultBudget = 4000

// run is a recorded run of a real tool.
type run struct {
	Argv     []string `json:"argv"`
	Exit     int      `json:"exit"`
	Keep     []string `json:"keep"`
	Harmless []string `json:"harmless"`

	stdout, stderr string
	// asked is set if the facts include output that the digest of a CI job does not keep.
	asked bool
}

func loadRun(t testing.TB, name string) run {
	t.Helper()
	return loadRunAt(t, filepath.Join("testdata", "runs", name))
}

func loadRunAt(t testing.TB, dir string) run {
	t.Helper()
	spec, err := os.ReadFile(filepath.Join(dir, "run.json"))
	if err != nil {
		t.Fatal(err)
	}
	r := run{asked: filepath.Base(filepath.Dir(dir)) == "asked"}
	if err := json.Unmarshal(spec, &r); err != nil {
		t.Fatal(err)
	}
	r.stdout, r.stderr = unzip(t, filepath.Join(dir, "stdout.gz")), unzip(t, filepath.Join(dir, "stderr.gz"))
	return r
}

func unzip(t testing.TB, path string) string {
	t.Helper()
	packed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func eachRun(t *testing.T, test func(t *testing.T, r run)) {
	t.Helper()
	eachRunIn(t, "runs", test)
}

// eachRunIn visits the runs in the folders below testdata that match a glob.
func eachRunIn(t *testing.T, folders string, test func(t *testing.T, r run)) {
	t.Helper()
	specs, err := filepath.Glob("testdata/" + folders + "/*/run.json")
	if err != nil || len(specs) == 0 {
		t.Fatalf("no recorded runs: %v", err)
	}
	for _, spec := range specs {
		dir := filepath.Dir(spec)
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, loadRunAt(t, dir)) })
	}
}

func (r run) report() *Report {
	reader := NewReader(r.Argv)
	reader.Write(Stdout, []byte(r.stdout))
	if r.stdout != "" && r.stderr != "" && !strings.HasSuffix(r.stdout, "\n") {
		reader.Write(Stdout, []byte("\n"))
	}
	reader.Write(Stderr, []byte(r.stderr))
	return reader.Finish(Outcome{Known: true, ExitCode: r.Exit})
}

func (r run) digest() Digest { return r.report().Fit(defaultBudget, "") }

func squash(s string) string { return strings.Join(strings.Fields(s), "") }

func wantFacts(t *testing.T, d Digest, facts ...string) {
	t.Helper()
	for _, fact := range facts {
		if !strings.Contains(squash(d.Text), squash(fact)) {
			t.Errorf("the digest lacks %q:\n%s", fact, d.Text)
		}
	}
}

func wantUnflagged(t *testing.T, d Digest, harmless ...string) {
	t.Helper()
	for _, text := range harmless {
		if strings.Contains(squash(strings.Join(d.Failures, "\n")), squash(text)) {
			t.Errorf("%q is listed as a failure:\n%s", text, d.Text)
		}
	}
}

func TestRealRunsKeepTheirFacts(t *testing.T) {
	eachRunIn(t, "*", func(t *testing.T, r run) {
		d := r.digest()
		wantFacts(t, d, r.Keep...)
		wantUnflagged(t, d, r.Harmless...)
		if r.Exit == 0 && len(d.Failures) > 0 {
			t.Errorf("a run that passed has failures:\n%s", d.Text)
		}
	})
}

func TestLineEndsAndByteOrderMarkChangeNothing(t *testing.T) {
	eachRun(t, func(t *testing.T, r run) {
		want := r.digest().Text
		r.stdout, r.stderr = strings.ReplaceAll(r.stdout, "\n", "\r\n"), strings.ReplaceAll(r.stderr, "\n", "\r\n")
		if r.stdout != "" {
			r.stdout = "\ufeff" + r.stdout
		}
		if got := r.digest().Text; got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}

func TestFormatsAreKnownBehindMakeAndTimestamps(t *testing.T) {
	for _, name := range []string{"go-test-verbose", "python-pytest-default", "node-npm-test-jest", "ruby-rspec-color", "rust-test-failures", "node-tsc-43-errors"} {
		t.Run(name, func(t *testing.T) {
			r := loadRun(t, name)
			family := r.report().Family
			var stamped strings.Builder
			for line := range strings.Lines(r.stdout + r.stderr) {
				stamped.WriteString("[12:00:01] " + line)
			}
			rep := run{Argv: []string{"make", "check"}, Exit: 2, stdout: stamped.String()}.report()
			if !rep.Recognised || rep.Family != family {
				t.Errorf("recognised = %v, family = %s, want %s", rep.Recognised, rep.Family, family)
			}
			wantFacts(t, rep.Fit(defaultBudget, ""), r.Keep...)
			wantUnflagged(t, rep.Fit(defaultBudget, ""), r.Harmless...)
		})
	}
}

// job is what a CI runner prints around a command that failed. Its other steps print errors of their own.
type job struct{ before, after string }

var (
	jobSetup   = numbered(300, "Unpacking libpart%d (1.2) ...") + "error: optional cache missed\n"
	jobCleanUp = numbered(300, "ERROR: container c%d is already gone")

	githubJob = job{
		"##[group]Run ./setup\n" + jobSetup + "##[group]Run ./check\n##[endgroup]\n",
		"##[error]Process completed with exit code 1.\nPost job cleanup.\n" + jobCleanUp,
	}
	travisJobAround = job{
		"$ ./setup\n" + jobSetup + "travis_time:start:1\r\x1b[0K$ ./check\n",
		"The command \"./check\" exited with 1.\n$ ./stop\n" + jobCleanUp,
	}
)

func (r run) inside(j job) run {
	return run{Argv: []string{"./ci.sh"}, Exit: 1, stdout: j.before + r.stdout + "\n" + r.stderr + "\n" + j.after}
}

func TestFailuresAreFoundInsideCIJobs(t *testing.T) {
	eachRun(t, func(t *testing.T, r run) {
		if r.Exit == 0 {
			return
		}
		for _, j := range []job{githubJob, travisJobAround} {
			d := r.inside(j).digest()
			wantFacts(t, d, r.Keep...)
			wantUnflagged(t, d, "optional cache", "already gone")
		}
	})
}
