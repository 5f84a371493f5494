package check

import (
	"regexp"
	"strings"
)

// report is how one test runner tells whether tests ran. A command often makes
// several reports, one for each package, and one that ran tests is enough.
type report struct {
	hints []string // each line that matches none holds one of these; a quick filter
	none  string   // matches a line that says that no test ran
	some  string   // matches any other line that says that one did
}

var reports = []report{
	{ // go test, also with -json
		hints: []string{"[no tests to run]", "[no test files]", "matched no packages"},
		none:  `^(?:\{.*"Output":")?(?:ok|\?) .*\[no (?:tests to run|test files)\]|^go: warning: .* matched no packages`,
		some:  `^(?:\{.*"Output":")?(?:ok  (?:\t|\\t)|\s*--- PASS: )`,
	},
	{ // cargo test
		hints: []string{"ok. 0 passed"},
		none:  `^test result: ok\. 0 passed; 0 failed; \d+ ignored; 0 measured`,
		some:  `^test result: `,
	},
	{ // cargo nextest
		hints: []string{" 0 tests run"},
		none:  `^\s*Summary \[.*\] 0 tests run`,
		some:  `^\s*Summary \[`,
	},
	{ // pytest
		hints: []string{"no tests ran", "skipped", "deselected"},
		none:  `^[= ]*(?:no tests ran|\d+ (?:skipped|deselected)(?:, \d+ (?:deselected|warnings?))*) in [\d.]+ ?s`,
		some:  `\b\d+ (?:passed|xfailed|xpassed)\b.* in [\d.]+ ?s`,
	},
	{ // Python's unittest, and bun test
		hints: []string{"Ran 0 tests"},
		none:  `^Ran 0 tests (?:in|across) `,
		some:  `^Ran \d+ tests? (?:in|across) `,
	},
	{ // Jest and Vitest
		hints: []string{"No tests found", "No test files found", "Tests"},
		none: `^No test(?:s| files) found|^Tests: +(?:\d+ (?:skipped|todo), )*\d+ total|` +
			`^ +Tests +(?:no tests|(?:\d+ (?:skipped|todo)[ |]+)+\(\d+\))`,
		some: `^ *Tests:? .*\d+ passed`,
	},
	{ // node --test, and other TAP producers
		hints: []string{" pass 0", "1..0"},
		none:  `^(?:#|ℹ) pass 0$|^1\.\.0\b`,
		some:  `^(?:#|ℹ) pass +[1-9]|^ok \d+ [^#]*$`,
	},
	{ // Mocha
		hints: []string{" 0 passing"},
		none:  `^ +0 passing \(`,
		some:  `^ +\d+ passing \(`,
	},
	{ // RSpec, Jasmine, Minitest and ExUnit
		hints: []string{"0 examples, ", "No specs found", "0 runs, ", "0 tests, "},
		none:  `^0 (?:examples|tests), 0 failures|^0 runs, 0 assertions|^No specs found`,
		some:  `^\d+ (?:example|spec|run|test|doctest)s?, `,
	},
	{ // Maven
		hints: []string{"Tests run: 0,", "No tests to run", "Tests are skipped"},
		none:  `^(?:\[\w+\] )?(?:Tests run: 0,|No tests to run\.|Tests are skipped\.)`,
		some:  `^(?:\[\w+\] )?Tests run: `,
	},
	{ // Gradle
		hints: []string{":test NO-SOURCE", ":test SKIPPED"},
		none:  `^> Task \S*:test (?:NO-SOURCE|SKIPPED)`,
		some:  `^> Task \S*(?::test|Test)(?: UP-TO-DATE| FROM-CACHE)?$`,
	},
	{ // dotnet test
		hints: []string{"No test is available", "No test matches"},
		none:  `^No test (?:is available in|matches the given)`,
		some:  `^Passed! +- `,
	},
	{ // CTest and GoogleTest
		hints: []string{"No tests were found!", "] 0 tests."},
		none:  `^No tests were found!|^\[  PASSED  \] 0 tests\.`,
		some:  `^\d+% tests passed|^\[  PASSED  \] `,
	},
	{ // PHPUnit
		hints: []string{"No tests executed!"},
		none:  `^No tests executed!`,
		some:  `^OK(?: \(\d+ test|, but)`,
	},
	{ // XCTest, which runs beside Swift Testing
		hints: []string{"Executed 0 tests"},
		none:  `^\s*Executed 0 tests, `,
		some:  `^\s*Executed \d+ tests?, |Test run with [1-9]`,
	},
}

// noTestsLine returns the line in which a runner says that it ran no tests, or "".
func noTestsLine(output string) string {
	for _, runner := range reports {
		if line := runner.noTestsLine(output); line != "" {
			return line
		}
	}
	return ""
}

func (r report) noTestsLine(output string) (found string) {
	if !containsAny(output, r.hints) {
		return ""
	}
	none, some := regexp.MustCompile(r.none), regexp.MustCompile(r.some)
	saysNone := func(line string) bool { return containsAny(line, r.hints) && none.MatchString(line) }
	for line := range strings.Lines(output) {
		if line := strings.TrimRight(line, "\r\n"); saysNone(line) {
			found = line
			break
		}
	}
	if found == "" {
		return ""
	}
	for line := range strings.Lines(output) {
		if line := strings.TrimRight(line, "\r\n"); some.MatchString(line) && !saysNone(line) {
			return ""
		}
	}
	return found
}
