package digest

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// numbered returns count lines of a format that takes the line's number.
func numbered(count int, format string) string {
	var lines strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&lines, format+"\n", n)
	}
	return lines.String()
}

func TestLayout(t *testing.T) {
	output := numbered(3, "=== RUN   TestOK%[1]d\n--- PASS: TestOK%[1]d (0.00s)") + `=== RUN   TestParse
=== RUN   TestParse/empty
    parse_test.go:41: got "", want "x"
--- FAIL: TestParse (0.00s)
    --- FAIL: TestParse/empty (0.00s)
FAIL
FAIL	example.com/shop	0.01s
`
	rep := run{Argv: strings.Fields("go test -v"), Exit: 1, stdout: output}.report()
	want := `- summary: go test failed (exit 1): 1 of 4 tests failed
  - full output: see 7f3a
- failures:
  - TestParse/empty: parse_test.go:41: got "", want "x"
`
	if d := rep.Fit(defaultBudget, "full output: see 7f3a"); d.Text != want || d.LeftOut {
		t.Errorf("left out = %v, text:\n%s\nwant:\n%s", d.LeftOut, d.Text, want)
	}
	if want := []int{11, 9}; !slices.Equal(rep.EvidenceLines, want) {
		t.Errorf("evidence lines = %v, want %v", rep.EvidenceLines, want)
	}
}

func TestUnfamiliarFailureShowsItsEnd(t *testing.T) {
	for line, family := range map[string]string{
		"git push": "git", "npm test": "node-js", "python3.12 -m pytest": "python", "cargo +nightly test": "rust", "go test": "go",
		"bundle exec rake": "ruby", "./gradlew check": "java-kotlin", "cmake --build b": "c-cpp", "dotnet test": "csharp",
		"timeout 5 swift test": "swift", "./run.sh": "generic-shell",
	} {
		rep := run{Argv: strings.Fields(line), Exit: 1, stdout: numbered(200, "zorp %d blick")}.report()
		wantFacts(t, rep.Fit(defaultBudget, ""), "failed (exit 1)", "zorp 199 blick", "zorp 200 blick")
		if string(rep.Family) != family || rep.Recognised {
			t.Errorf("%s: family = %s, recognised = %v", line, rep.Family, rep.Recognised)
		}
	}
}

func TestCompileErrorsSurviveGoTest(t *testing.T) {
	d := run{
		Argv: strings.Fields("go test ./..."), Exit: 1,
		stdout: numbered(30, "ok  \tshop/p%d\t0.01s") + "FAIL\tshop/a [build failed]\nFAIL\tshop/b [setup failed]\nFAIL\n",
		stderr: "# shop/a [shop/a.test]\na/a.go:3:9: undefined: total\na/a_test.go:7:2: undefined: tax\n" +
			"# shop/b\npackage shop/b\n\timports shop/c from b.go\n\timports shop/b from c.go: import cycle not allowed\n",
	}.digest()
	wantFacts(t, d, "a/a.go:3:9: undefined: total", "a/a_test.go:7:2: undefined: tax", "from b.go", "from c.go: import cycle not allowed")
}

func TestNoFalseAlarms(t *testing.T) {
	for _, output := range []string{
		numbered(500, "%d"),
		numbered(30, "suite %d: 12 passed, 0 failed"),
		numbered(30, "test handles_error_%d ... ok") + "test result: ok. 30 passed; 0 failed; 0 ignored\n",
		numbered(30, "step %d done, no errors, error=nil"),
		numbered(30, "cc -Werror -c src/error%d.c") + "Ran 3 tests in 0.1s\n\nOK (expected failures=1)\n",
		numbered(30, "%d) open the box"),
	} {
		for _, outcome := range []Outcome{{Known: true}, {}} {
			r := NewReader([]string{"./check"})
			r.Write(Stdout, []byte(output))
			if d := r.Finish(outcome).Fit(defaultBudget, ""); len(d.Failures)+len(d.Warnings) > 0 || strings.Contains(d.Text, "reports") {
				t.Errorf("false alarm:\n%s", d.Text)
			}
		}
	}
}

func TestFailuresShowThroughAHiddenExitCode(t *testing.T) {
	for _, name := range []string{"go-test-verbose", "python-pytest-default", "mocha", "rust-build-errors", "node-tsc-43-errors", "bats"} {
		r := loadRun(t, name)
		r.Argv, r.Exit = []string{"sh", "-c", "./check 2>&1 | tee log"}, 0
		wantFacts(t, r.digest(), append(r.Keep, "check exited 0, but")...)

		piped := NewReader(nil)
		piped.Write(Stdout, []byte(r.stdout+r.stderr))
		wantFacts(t, piped.Finish(Outcome{}).Fit(defaultBudget, ""), append(r.Keep, "reports failures")...)
	}
}

func TestReportsOfOtherRunners(t *testing.T) {
	for name, test := range map[string]struct {
		output string
		facts  []string
	}{
		"dotnet test": {
			numbered(30, "  Passed Shop.Case%d [1 ms]") + "  Failed Shop.Tax [4 ms]\n  Error Message:\n   Assert.Equal() Failure\nExpected: 1650\nActual:   1649\n" +
				"  Stack Trace:\n     at Shop.Tax() in /src/Tax.cs:line 9\n\nFailed!  - Failed:     1, Passed:    30, Skipped:     0, Total:    31\n",
			[]string{"Shop.Tax", "Expected: 1650", "Actual: 1649", "Tax.cs:line 9", "Failed: 1, Passed: 30"},
		},
		"XCTest": {
			numbered(30, "Test Case 'Cart.test%d' passed (0.001 seconds)") + "Test Case 'Cart.testTax' started at 10:00\n" +
				"/src/Cart.swift:9: error: Cart.testTax : XCTAssertEqual failed: (\"1649\") is not equal to (\"1650\")\n" +
				"Test Case 'Cart.testTax' failed (0.002 seconds)\n\t Executed 31 tests, with 1 failure (0 unexpected) in 0.1 seconds\n",
			[]string{"Cart.swift:9", `("1649") is not equal to ("1650")`, "31 tests, with 1 failure"},
		},
		"Gradle": {
			numbered(30, "> Task :m%d:compileJava UP-TO-DATE") + "\nCartTest > tax() FAILED\n    org.opentest4j.AssertionFailedError at CartTest.java:9\n\n" +
				"31 tests completed, 1 failed\n\nFAILURE: Build failed with an exception.\n\n* What went wrong:\nExecution failed for task ':test'.\n\n* Try:\n",
			[]string{"CartTest > tax()", "CartTest.java:9", "task ':test'", "31 tests completed, 1 failed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			rep := run{Argv: []string{"./check"}, Exit: 1, stdout: test.output}.report()
			wantFacts(t, rep.Fit(defaultBudget, ""), test.facts...)
			if rep.Classification != "test_failure" {
				t.Errorf("classification = %s", rep.Classification)
			}
		})
	}
}

func TestClassification(t *testing.T) {
	for output, want := range map[string]string{
		"fatal: Authentication failed for 'https://example.com/'\n":         "auth_error",
		"a.ts(1,2): error TS2322: Type 'a' is not assignable to type 'b'\n": "type_error",
		"error: the disk is full\n":                                         "unknown",
	} {
		if got := (run{Argv: []string{"./check"}, Exit: 1, stdout: output}).report().Classification; got != want {
			t.Errorf("%q: got %s, want %s", output, got, want)
		}
	}
}

func TestAnswers(t *testing.T) {
	diff := numbered(300, "diff --git a/f%[1]d.go b/f%[1]d.go\n--- a/f%[1]d.go\n+++ b/f%[1]d.go\n@@ -1 +1,2 @@\n-error: old\n+new\n+newer")
	for _, test := range []struct {
		argv   []string
		output string
		facts  []string
	}{
		{strings.Fields("rg -n error"), numbered(200_000, "src/f%[1]d.go:3:error: a\nsrc/f%[1]d.go:9:error: b"), []string{"400000 matching lines in 200000 files", "src/f1.go (2)"}},
		{strings.Fields("rg -n -C1 x"), numbered(90, "f%[1]d.go-2-a: b\nf%[1]d.go:3:x\n--"), []string{"270 lines", "f1.go-2-a: b"}},
		{strings.Fields("grep -rC2 x src"), numbered(90, "src/f%[1]d.py-try: a\nsrc/f%[1]d.py:x\n--"), []string{"(exit 0): 270 lines"}},
		{strings.Fields("grep -rn x logs"), numbered(90, "logs/T10:%d:00.log:1:x"), []string{"(exit 0): 90 lines"}},
		{strings.Fields("grep -rc x src"), numbered(900, "src/f%d.go:0"), []string{"(exit 0): 900 lines"}},
		{strings.Fields("grep x one.yml"), numbered(900, "a.b%d: x"), []string{"(exit 0): 900 lines"}},
		{strings.Fields("rg x"), numbered(90, "Makefile:x%[1]d\nsrc/(a)/f%[1]d.ts:x"), []string{"180 matching lines in 91 files"}},
		{[]string{"sh", "-c", "rg -n x | head -90"}, numbered(90, "f%d.go:1:x"), []string{"rg succeeded (exit 0): 90 lines"}},
		{strings.Fields("git diff --word-diff"), diff, []string{"(exit 0): 2100 lines"}},
		{strings.Fields("grep -n x one.go"), numbered(900, "%d:x"), []string{"900 lines", "1:x", "900:x"}},
		{strings.Fields("git -C repo diff"), diff, []string{"300 files changed, +600 -300", "f1.go (+2 -1)", "+newer"}},
		{strings.Fields("git log --oneline"), numbered(900, "abc%d Fix fatal error"), []string{"900 lines", "abc1 Fix"}},
		{strings.Fields("git log -p"), "commit 0123456789abcdef\n\n    Rename\n\n" + diff, []string{"Rename", "+newer"}},
		{strings.Fields("find ."), numbered(600, "./a/%[1]d.go\n./b/%[1]d.go"), []string{"1200 paths in 2 folders", "./b/ (600)"}},
		{[]string{"sh", "-c", "cd src && cat 'a|b.go' | head -900"}, numbered(900, "panic: %d"), []string{"900 lines", "panic: 1"}},
	} {
		rep := run{Argv: test.argv, stdout: test.output}.report()
		d := rep.Fit(defaultBudget, "")
		wantFacts(t, d, test.facts...)
		if !rep.IsAnswer || len(d.Failures)+len(d.Warnings) > 0 {
			t.Errorf("%q: is answer = %v:\n%s", test.argv, rep.IsAnswer, d.Text)
		}
	}
}

func TestWorkInALoopOrConditionIsNoAnswer(t *testing.T) {
	output := numbered(500, "checked part %d") + "error: part 501 is torn\n" + numbered(500, "closed part %d")
	for _, script := range []string{"for i in $(seq 3); do ./check; done", "echo start; if ./check; then echo fine; fi", "ls | while read f; do ./check; done"} {
		rep := run{Argv: []string{"sh", "-c", script}, stdout: output, Exit: 1}.report()
		wantFacts(t, rep.Fit(defaultBudget, ""), "check failed", "part 501 is torn")
		if rep.IsAnswer {
			t.Errorf("the output of %q is taken for an answer", script)
		}
	}
}

func TestHeadlineNamesWhatReallyRuns(t *testing.T) {
	for _, argv := range [][]string{
		{"sh", "-c", "echo start # don't stop\n./runtests"},
		{"sh", "-c", "# run the tests\n./runtests"},
		strings.Fields("find . -name go.mod -exec ./runtests {} +"),
		strings.Fields("timeout -s KILL 60 ./runtests"),
		strings.Fields("env -u FOO ./runtests"),
	} {
		output := numbered(300, "--- PASS: TestA%d") + "--- FAIL: TestB\n    a_test.go:9: want 2\n" + numbered(300, "--- PASS: TestC%d")
		wantFacts(t, run{Argv: argv, Exit: 1, stdout: output}.digest(), "summary: runtests failed", "TestB: a_test.go:9: want 2")
	}
}

func TestCountingTakesAFewLines(t *testing.T) {
	for _, program := range []string{"seq", "./count"} {
		d := run{Argv: []string{program}, stdout: numbered(100_000, "%d")}.digest()
		wantFacts(t, d, "99999 100000")
		if strings.Count(d.Text, "\n") > 10 {
			t.Errorf("%s:\n%s", program, d.Text)
		}
	}
	wantFacts(t, run{Argv: []string{"cat"}, stdout: numbered(9000, "%[1]d,%[1]d")}.digest(), "100,100")
}

// TestFailureInTheMiddleOfMillionsOfLines also bounds the memory that is held.
func TestFailureInTheMiddleOfMillionsOfLines(t *testing.T) {
	noise := generate(1<<20, func(r *rand.Rand, n int) string {
		if n%50 == 0 {
			return fmt.Sprintf("10:00:%02d ERROR cache miss for key k_%s\n", n%60, word(r, 9))
		}
		return fmt.Sprintf("10:00:%02d INFO served /errors/%s\n", n%60, word(r, 9))
	})
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	r := NewReader([]string{"./soak"})
	const rounds = 60
	for round := range rounds {
		if round == rounds/2 {
			r.Write(Stdout, []byte("10:00:00 FATAL journal is out of order\n    at Journal.append(Journal.java:88)\n"))
		}
		r.Write(Stdout, noise)
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	if held := int64(after.HeapAlloc) - int64(before.HeapAlloc); held > 16<<20 {
		t.Errorf("the reader holds %d bytes", held)
	}
	rep := r.Finish(Outcome{Known: true, ExitCode: 1})
	d := rep.Fit(defaultBudget, "")
	wantFacts(t, d, "journal is out of order", "Journal.java:88")
	wantUnflagged(t, d, "cache miss", "served")
	if want := rounds/2*strings.Count(string(noise), "\n") + 1; rep.EvidenceLines[0] != want {
		t.Errorf("best evidence at line %d, want %d", rep.EvidenceLines[0], want)
	}
}

func TestEvidenceThatDoesNotFitIsAdmitted(t *testing.T) {
	output := generate(40<<10, loads[2].line)
	d := run{Argv: []string{"make"}, Exit: 2, stdout: string(output)}.digest()
	if !d.LeftOut || !strings.Contains(d.Text, "evidence left out: see line ") {
		t.Errorf("left out = %v:\n%s", d.LeftOut, d.Text)
	}
}

// checkDigest tests what holds for any output, budget and way of chunking.
func checkDigest(t interface{ Fatalf(string, ...any) }, argv []string, output string, outcome Outcome, budget, chunk int) {
	whole, pieces := NewReader(argv), NewReader(argv)
	whole.Write(Stdout, []byte(output))
	for piece := range slices.Chunk([]byte(output), chunk) {
		pieces.Write(Stdout, piece)
	}
	text := whole.Finish(outcome).Fit(budget, "note").Text
	if len(text) > budget || !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x1b\r") {
		t.Fatalf("bad digest for budget %d: %q", budget, text)
	}
	if other := pieces.Finish(outcome).Fit(budget, "note").Text; other != text {
		t.Fatalf("in chunks of %d: %q, whole: %q", chunk, other, text)
	}
	for _, line := range slices.Collect(strings.Lines(text))[min(1, len(text)):] {
		if !strings.HasPrefix(line, "  ") && line != "- failures:\n" && line != "- warnings:\n" {
			t.Fatalf("stray line %q in %q", line, text)
		}
	}
}

var anyCommand = [][]string{nil, {"make"}, {"rg", "x"}, {"git", "log"}, {"git", "show"}, {"find"}, {"cat", "a.log"}, {"sh", "-c", "a '|; b"}}

func TestAnyMixOfLinesGivesAWellFormedDigest(t *testing.T) {
	pool := []string{"", "\xff\xfe", "\x1b[", "- summary: x", "##[error]x", "##[group]Run x", "$ x", `The command "x" exited with 1.`, "--- FAIL: ", "diff a", "commit 0123456789ab"}
	for _, name := range []string{"go-test-panic", "python-pytest-default", "rust-build-errors", "eslint", "gtest", "node-test-tap", "vitest", "python-chained-traceback", "c-gxx-template-errors"} {
		r := loadRun(t, name)
		lines := strings.Split(r.stdout+r.stderr, "\n")
		pool = append(pool, lines[max(0, len(lines)-50):]...)
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(pool), 0, 200).Draw(t, "lines")
		outcome := Outcome{Known: rapid.Bool().Draw(t, "known"), ExitCode: rapid.IntRange(0, 1).Draw(t, "exit")}
		checkDigest(t, rapid.SampledFrom(anyCommand).Draw(t, "argv"), strings.Join(lines, "\n"), outcome,
			rapid.IntRange(0, defaultBudget).Draw(t, "budget"), rapid.IntRange(1, 9000).Draw(t, "chunk"))
	})
}

func FuzzDigest(f *testing.F) {
	for i, name := range []string{"go-test-packages", "gtest", "vitest", "python-chained-traceback", "yamllint", "tape", "cargo-doc"} {
		r := loadRun(f, name)
		output := r.stdout + r.stderr
		f.Add(output[max(0, len(output)-900):], uint8(i), uint16(defaultBudget))
	}
	f.Add("$ a\n\x1b[31merror\x1b[0m: b\r\nThe command \"a\" exited with 1.\n", uint8(1), uint16(200))
	f.Fuzz(func(t *testing.T, output string, variant uint8, budget uint16) {
		outcome := Outcome{Known: variant&64 == 0, ExitCode: int(variant>>7) ^ 1}
		checkDigest(t, anyCommand[int(variant)%len(anyCommand)], output[:min(len(output), 40_000)], outcome, int(budget), 7)
	})
}
