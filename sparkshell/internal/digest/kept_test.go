package digest

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func digestOf(script string, exit int, output string) Digest {
	return run{Argv: []string{"sh", "-c", script}, Exit: exit, stdout: output}.digest()
}

var (
	goPasses  = numbered(200, "=== RUN   TestOK%[1]d\n--- PASS: TestOK%[1]d (0.00s)")
	goFailure = "=== RUN   TestBad\n    a_test.go:9: want 2\n--- FAIL: TestBad (0.00s)\n"
)

func TestTotalsAreTrueOrAbsent(t *testing.T) {
	const (
		failed    = "FAIL\nFAIL\tshop\t0.1s\n"
		cargoLine = "test result: ok. %d passed; 0 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s"
	)
	for _, test := range []struct {
		script       string
		exit         int
		output, want string
	}{
		{"go test -v", 1, goPasses + goFailure + failed, "1 of 201 tests failed"},
		{"go test -v", 1, goPasses + goFailure + "panic: nil map\n" + failed, "1 test failed, 200 tests passed; a panic stopped a package, and its later tests did not run"},
		{"go test -v", 1, goPasses + "=== RUN   TestExit\n" + failed, "200 tests passed, 1 of 1 package failed; an exit stopped a package, and its later tests did not run"},
		{"go test -v -failfast", 1, goPasses + goFailure + failed, "1 test failed, 200 tests passed; -failfast stopped a package, and its later tests did not run"},
		{"go test ./...", 1, numbered(3, "--- FAIL: TestSame\n    a_test.go:9: no\nFAIL\nFAIL\tshop/p%d\t0.1s"), "3 tests failed, 3 of 3 packages failed"},
		{"go test -run X ./...", 0, numbered(30, "ok  \tshop/p%d\t0.1s [no tests to run]"), "30 packages with no tests to run"},
		{"go test -v | tee log", 0, goPasses + "ok  \tshop\t0.1s\n", "200 tests passed"},
		{"go test -v | tail -400", 0, goPasses + "ok  \tshop\t0.1s\n", ""},
		{"tsc | head -30", 0, numbered(30, "a.ts(%d,1): error TS2554: Expected 2."), ""},
		{"cargo test", 0, numbered(3, cargoLine), "6 passed; 0 failed; 3 ignored in 3 test programs"},
		{"pnpm -r test", 0, numbered(3, "Tests: %[1]d passed, %[1]d total"), "Tests: 3 passed, 3 total (1 of 3 summaries)"},
		{"make test", 2, goPasses + "ok  \tshop\t0.1s\n=== 1 failed, 4 passed in 0.1s ===\n", "200 tests passed; 1 failed, 4 passed in 0.1s"},
	} {
		headline, _, _ := strings.Cut(digestOf(test.script, test.exit, test.output).Text, "\n")
		if _, got, _ := strings.Cut(headline, "): "); got != test.want {
			t.Errorf("%s: %s\nwant %s", test.script, headline, test.want)
		}
	}
}

func TestDenialIsKeptBesideManyFailures(t *testing.T) {
	failures := string(generate(40<<10, loads[2].line))
	for _, denial := range []string{
		"warning: could not write the cache: open /home/dev/.cache/x: read-only file system",
		"10:00:01 INFO listen tcp 127.0.0.1:0: socket: operation not permitted",
		"mkdir /home/dev/.npm: Permission denied",
	} {
		noise := numbered(40, "10:00:00 INFO opened part %d")
		wantFacts(t, digestOf("make", 2, noise+denial+"\n"+noise+failures), denial)
		wantFacts(t, digestOf("make", 2, failures+"--- FAIL: TestLast\n"+numbered(90, "    a_test.go:3: step %d")+"    "+denial+"\n"), denial)
	}
}

func TestOutputThatIsLeftOutIsMarked(t *testing.T) {
	prints := numbered(900, "    a_test.go:3: the row with the number %d")
	for name, output := range map[string]string{
		"passed": goPasses + "=== RUN   TestRows\n" + prints + "--- PASS: TestRows\nok  \tshop\t0.1s\n",
		"failed": goPasses + "=== RUN   TestRows\n" + prints + "--- FAIL: TestRows\nFAIL\tshop\t0.1s\n",
	} {
		if d := digestOf("go test -v", 0, output); !strings.Contains(d.Text, " left out: ") || !strings.Contains(d.Text, "number 1\n") {
			t.Errorf("%s:\n%s", name, d.Text)
		}
	}
	wantLeftOut(t, digestOf("go test -v", 1, goPasses+goFailure), "left out")
}

func TestOnlyTheLastScreenOfAWatchCounts(t *testing.T) {
	const refresh = "Refreshing run status every 3 seconds. Press Ctrl+C to quit.\n\n"
	d := digestOf("gh run watch 7", 1, numbered(90, refresh+"* build (ID %d)\n")+"X build in 2m (ID 7)\n  X Run the tests\n")
	wantFacts(t, d, "X Run the tests")
	wantLeftOut(t, d, "(ID 1)", "(ID 89)")

	rows := numbered(90, "unit-%d\tpass\t1m\thttps://example.com/1")
	d = digestOf("gh pr checks --watch", 1, rows+"lint\tfail\t2m\thttps://example.com/2\n"+rows)
	if len(d.Failures) != 1 || !strings.HasPrefix(d.Failures[0], "lint\tfail") {
		t.Errorf("got:\n%s", d.Text)
	}
}

func TestEveryFailureIsNamedWhileThereIsRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var output strings.Builder
		count := rapid.IntRange(1, 100).Draw(t, "count")
		for n := range count {
			message := rapid.SampledFrom([]string{"the same", fmt.Sprint("got ", n), strings.Repeat(string(rune('a'+n%26)), 90)}).Draw(t, "message")
			fmt.Fprintf(&output, "--- FAIL: TestN%dx (0.00s)\n    f%d_test.go:%d: %s\n", n, n%7, n, message)
		}
		d := digestOf("go test", 1, output.String())
		for n := range count {
			if !strings.Contains(d.Text, fmt.Sprintf("TestN%dx", n)) || len(d.Text) > defaultBudget {
				t.Fatalf("test %d is not named in these %d bytes:\n%s", n, len(d.Text), d.Text)
			}
		}
	})
}

func TestNamesThatDoNotFitGiveWayToTheirFiles(t *testing.T) {
	var output strings.Builder
	for n := range 900 {
		fmt.Fprintf(&output, "--- FAIL: TestNumber%d (0.00s)\n    f%d_test.go:1: no\n", n, n/100)
	}
	wantFacts(t, digestOf("go test", 1, output.String()), "900 tests failed", "TestNumber99", "…", "f8_test.go (×100)")
}
