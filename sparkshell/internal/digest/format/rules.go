package format

import "omx/shared/cmdline"

// class is what a block reports.
type class uint8

const (
	test       class = iota // one failed test, with its details
	mention                 // names a failed test, with no details
	diagnostic              // a compiler's or linter's message; a warning if its line says so
	crash                   // an uncaught exception or the like
	warning
	harmless // looks like a failure and is none, such as a pending test
)

// extent says where a block ends.
type extent uint8

const (
	oneLine   extent = iota
	indented         // with the lines indented under the first, and quoted source
	paragraph        // at a blank line
	section          // at the next test, the totals or the rule's stop
	traceback        // with the first line that is not indented
	ruled            // at the next line that ends in a rule
	comments         // with the lines that are indented or start with '#'
)

// expr is a regular expression, and a text that every match of it contains.
type expr struct{ hint, pattern string }

// rule recognises one kind of block by its first line.
type rule struct {
	family cmdline.Family
	class  class
	extent extent
	// start matches the first line; its group is the test's name or the message.
	start expr
	// stop matches the first line after the block.
	stop expr
	// opener matches an earlier line at which the block really begins.
	opener expr
	// after matches a line that must have come before.
	after expr
	// under matches the line that must stand directly above the start.
	under expr
	// caption matches the earlier line that names the block's file.
	caption expr
	// loose marks a start that other text can have too. It counts only if the run failed.
	loose bool
	// listing marks blocks whose indented lines are source code.
	listing bool
}

// rules is tried in order. "go test" and rustc's layout need more than a rule,
// and have files of their own.
var rules = []rule{
	// pytest, unittest, doctest, Python itself
	{family: cmdline.Python, class: harmless, extent: section, start: expr{"= ", `^=+ (?:coverage.*|tests coverage|PASSES|XFAILURES|XPASSES|slowest .*|warnings summary.*) =+$`}, stop: expr{"= ", `^=+ .* =+`}},
	{family: cmdline.Python, class: test, extent: section, listing: true, start: expr{"_ ", `^_+ (.*[^_ ].*?) _+$`}, stop: expr{"= ", `^=+ .* =+`}, after: expr{"= ", `^=+ (?:FAILURES|ERRORS) =+$`}},
	{family: cmdline.Python, class: mention, start: expr{"FAILED ", `^FAILED \S+?::(\S+)`}},
	{family: cmdline.Python, class: mention, start: expr{"ERROR ", `^ERROR (?:\S+?::|)(\S+\.py|test\S+)(?: - |$)`}},
	{family: cmdline.Python, class: mention, start: expr{" FAILED", `^\S+\.py::(\S+).* FAILED`}},
	{family: cmdline.Python, class: test, extent: section, start: expr{"FAIL: ", `^FAIL: (\w+) \(`}, stop: expr{"=====", `^=+$`}},
	{family: cmdline.Python, class: test, extent: section, start: expr{"ERROR: ", `^ERROR: (\w+) \(\S+\.\S+\)`}, stop: expr{"=====", `^=+$`}},
	{family: cmdline.Python, class: test, extent: section, start: expr{": ", `^(?:FAIL|ERROR): (.+)`}, stop: expr{"=====", `^=+$`}, under: expr{"=====", `^={70}$`}},
	{family: cmdline.Python, class: mention, start: expr{" ... ", `^(\w+) \(\S+\) \.\.\. (?:FAIL|ERROR)$`}},
	{family: cmdline.Python, class: test, extent: section, start: expr{`File "`, `^File ".+", line \d+, in (\S+\.\S+)$`}, stop: expr{"", `^(?:\*+|Trying:)$`}, after: expr{"*****", `^\*{70}$`}},
	{family: cmdline.Python, class: crash, extent: traceback, start: expr{"Traceback (", `Traceback \(most recent call last\):$`}},
	{family: cmdline.Python, class: crash, extent: section, start: expr{"Fatal Python error: ", `.`}, stop: expr{"Extension modules", `.`}},

	// Jest, Vitest, node:test, AVA, ESLint and other "stylish" linters
	{family: cmdline.Node, class: harmless, extent: indented, start: expr{"● Console", `^● Console$`}},
	{family: cmdline.Node, class: harmless, extent: indented, start: expr{"console.", `^console\.(?:log|info|warn|error|debug)$`}},
	{family: cmdline.Node, class: harmless, extent: paragraph, start: expr{" | ", `^std(?:out|err) \| \S`}},
	{family: cmdline.Node, class: test, extent: indented, loose: true, start: expr{"● ", `^● (.+)`}, caption: expr{"FAIL ", `^FAIL +\S`}},
	{family: cmdline.Node, class: test, extent: section, start: expr{"FAIL ", `^FAIL +(?:\|\S+\| +)?\S+ (?:> |\[ )(.+)`}, stop: expr{"⎯⎯", `^⎯`}},
	{family: cmdline.Node, class: mention, extent: indented, start: expr{"× ", `^× (?:.* > )?(.+?)(?: \d+ms)?$`}, loose: true},
	{family: cmdline.Node, class: mention, start: expr{"✕ ", `^✕ (.+?)(?: \(\d+ ?ms\))?$`}},
	{family: cmdline.Node, class: test, extent: indented, start: expr{"✖ ", `^✖ (.+) \([\d.]+ms\)$`}},
	{family: cmdline.Node, class: diagnostic, loose: true, start: expr{"  ", `^\d+:\d+ +(?:error|warning|✖|⚠) +(.+)`}, caption: expr{".", `^[^\s\d]\S*\.\w+$`}},

	// Bun, which prints a test's details above its verdict
	{family: cmdline.Node, class: test, start: expr{"(fail) ", `^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$`}, opener: expr{"", `^\((?:pass|skip|todo)\) |^\S+\.[cm]?[jt]sx?:$|^\d+ tests? failed:$`}},

	// Biome
	{family: cmdline.Node, class: diagnostic, extent: ruled, start: expr{"━━", `^\S+\.\w+(?::\d+:\d+)? (\S+) .*━+$`}, stop: expr{"Checked ", `^Checked \d+ files? `}},

	// RSpec, Minitest, test-unit
	{family: cmdline.Ruby, class: harmless, extent: section, start: expr{"Pending:", `^Pending:`}, stop: expr{"F", `^(?:Failures:|Finished in)`}},
	{family: cmdline.Ruby, class: mention, start: expr{"rspec ", `^rspec \S+ # (.+)`}},
	{family: cmdline.Ruby, class: mention, start: expr{"(FAILED - ", `^(.+) \(FAILED - \d+\)$`}},
	{family: cmdline.Ruby, class: mention, start: expr{" s = ", `^(\S+#.+) = [\d.]+ s = [FE]$`}},
	{family: cmdline.Ruby, class: harmless, extent: paragraph, start: expr{"Skipped:", `^(?:\d+\) )?Skipped:$`}},
	{family: cmdline.Ruby, class: test, extent: paragraph, loose: true, start: expr{"Failure:", `^(?:\d+\) )?Failure:(?:$| (test\S+))`}},
	{family: cmdline.Ruby, class: test, extent: paragraph, loose: true, start: expr{"Error:", `^(?:\d+\) )?Error:(?:$| (test\S+\())`}},

	// libtest, nextest
	{family: cmdline.Rust, class: harmless, extent: section, start: expr{"successes:", `^successes:$`}, stop: expr{"failures:", `^failures:$`}},
	{family: cmdline.Rust, class: test, extent: section, start: expr{" stdout ----", `^---- (.+) stdout ----$`}, stop: expr{"failures:", `^failures:$`}},
	{family: cmdline.Rust, class: mention, start: expr{"... FAILED", `^test (.+?)(?: - should panic)? \.\.\. FAILED`}},
	{family: cmdline.Rust, class: mention, start: expr{"FAIL [", `^FAIL \[.*\].* (\S+)$`}},
	{family: cmdline.Rust, class: crash, extent: paragraph, start: expr{" panicked at ", `^thread '(.+?)'`}},

	// The Go runtime, and import chains
	{family: cmdline.Go, class: diagnostic, extent: indented, loose: true, start: expr{"package ", `^package [^\s;]+$`}, after: expr{"# ", `^# \S+$`}},
	{family: cmdline.Go, class: crash, extent: section, start: expr{"panic: ", `^panic: `}, stop: expr{"", `^(?:FAIL|exit status)`}},
	{family: cmdline.Go, class: crash, extent: section, start: expr{"fatal error: ", `^fatal error: (?:all gor|concurrent|sync|stack|runtime)`}, stop: expr{"", `^(?:FAIL|exit status)`}},
	{family: cmdline.Go, class: crash, extent: section, start: expr{"WARNING: DATA RACE", `.`}, stop: expr{"=====", `^=+$`}},

	// Surefire, Gradle, kotlinc, the JVM
	{family: cmdline.JVM, class: test, extent: paragraph, start: expr{"<<< ", `^([^ :]+)[^:]*Time elapsed.*<<< (?:FAILURE|ERROR)!`}},
	{family: cmdline.JVM, class: test, extent: indented, start: expr{" FAILED", `^[^>].* > (.+) FAILED$`}},
	{family: cmdline.JVM, class: crash, extent: paragraph, start: expr{"* What went wrong:", `.`}},
	{family: cmdline.JVM, class: diagnostic, extent: indented, start: expr{"e: ", `^e: \S+\.kts?:\S* (.+)`}},
	{family: cmdline.JVM, class: warning, extent: indented, start: expr{"w: ", `^w: \S+\.kts?:\S* (.+)`}},

	// GoogleTest, CTest, Catch2, sanitizers, linkers, CMake
	{family: cmdline.C, class: test, start: expr{"[  FAILED  ]", `^\[  FAILED  \] ([^ ,]+).* \(\d+ ms\)$`}, opener: expr{"[ RUN ", `^\[ RUN`}},
	{family: cmdline.C, class: mention, start: expr{"[  FAILED  ]", `^\[  FAILED  \] ([^\d ][^ ,]*)`}},
	{family: cmdline.C, class: test, extent: section, start: expr{"***", `^\d+/\d+ Test +#\d+: (\S+) `}, stop: expr{"", `^(?:Start +\d+:|\d+% tests)`}},
	{family: cmdline.C, class: mention, start: expr{" - ", `^\d+ - (\S+) \([A-Z]`}, after: expr{"The following tests FAILED", `.`}},
	{family: cmdline.C, class: test, extent: paragraph, start: expr{": FAILED:", `^\S+: FAILED:$`}, opener: expr{"-----", `^-{70,}$`}},
	{family: cmdline.C, class: crash, extent: section, start: expr{"Sanitizer: ", `^(?:==\d+==)?(?:ERROR|WARNING): \w+Sanitizer`}, stop: expr{"Shadow bytes", `.`}},
	{family: cmdline.C, class: diagnostic, start: expr{"undefined reference to ", `(undefined reference to .*)`}},
	{family: cmdline.C, class: diagnostic, start: expr{"multiple definition of ", `(multiple definition of [^;]*)`}},
	{family: cmdline.C, class: diagnostic, extent: indented, start: expr{"Undefined symbols for ", `.`}},
	{family: cmdline.C, class: diagnostic, extent: indented, start: expr{"CMake Error", `^CMake Error`}},
	{family: cmdline.C, class: warning, extent: indented, start: expr{"CMake ", `^CMake (?:Deprecation )?Warning`}},

	// dotnet test, XCTest, Swift Testing
	{family: cmdline.CSharp, class: test, extent: section, start: expr{"Failed ", `^Failed (\S.*) \[[<\d ]+ m?s.*\]$`}},
	{family: cmdline.CSharp, class: mention, start: expr{" [FAIL]", `(\S+) \[FAIL\]$`}},
	{family: cmdline.Swift, class: mention, start: expr{"' failed (", `^Test [Cc]ase '.*[ .](\w+)\]?' failed`}},
	{family: cmdline.Swift, class: test, extent: indented, start: expr{" recorded an issue", `Test (.+?) recorded an issue`}},

	// ScalaTest, clojure.test, EUnit, Dart, Julia, Busted
	{family: cmdline.JVM, class: test, extent: indented, start: expr{" *** FAILED ***", `^(?:- )?(.+) \*\*\* FAILED \*\*\*`}},
	{family: cmdline.JVM, class: test, extent: paragraph, start: expr{" in (", `^(?:FAIL|ERROR) in \((.*?)\) \(`}},
	{class: test, extent: paragraph, start: expr{"...*", `^(.+?)\.\.\.\*(?:failed|timed out)\*$`}},
	{class: test, extent: indented, start: expr{" [E]", `^\d+:\d+ \+\d+[ ~\d-]*: (.+) \[E\]$`}},
	{class: test, extent: section, start: expr{"Test ", `^(.*?)(?:: )?(?:Test Failed|Error During Test) at \S+:\d+$`}, stop: expr{": ", `^(?:Test Summary|ERROR): `}},
	{class: test, extent: paragraph, start: expr{" @ ", `^(?:Failure|Error) (?:→|->) (\S+ @ \d+)$`}},
	{class: harmless, extent: paragraph, start: expr{"Pending ", `^Pending (?:→|->) \S+ @ \d+$`}},

	// Elixir, ERT, testthat
	{class: crash, extent: indented, loose: true, start: expr{"** (", `^\*\* \([\w.]+\) `}},
	{class: harmless, extent: indented, start: expr{" backtrace:", `^Test \S+ backtrace:$`}},
	{class: test, extent: indented, start: expr{" condition:", `^Test (\S+) condition:$`}},
	{class: test, extent: paragraph, start: expr{"): ", `^(?:[─-]+ )?(?:Failure|Error) \('?\S+\.[rR]:[\d:]+'?\): (.+?)[ ─-]*$`}},
	{class: test, extent: paragraph, start: expr{" (@", `^(?:[─-]+ )?\d+\. (?:Failure|Error): (.+) \(@`}},

	// R CMD check, TeX, OCaml, PHP_CodeSniffer
	{class: diagnostic, extent: section, loose: true, start: expr{"* checking ", `^\* checking .* \.\.\..* (?:ERROR|WARNING)$`}, stop: expr{"* ", `^\* `}},
	{class: diagnostic, extent: paragraph, loose: true, start: expr{"! ", `^! (?:(?:LaTeX|Package \S+|Class \S+) Error|Undefined control|Missing |Emergency stop)`}},
	{class: diagnostic, extent: paragraph, loose: true, start: expr{", characters ", `^(?:# )?File ".+", lines? [\d-]+, characters [\d-]+:$`}, stop: expr{", characters ", `File "`}},
	{class: diagnostic, extent: indented, loose: true, start: expr{" | ", `^\d+ \| (?:ERROR|WARNING) +\| (.+)`}, caption: expr{"FILE: ", `^FILE: `}},

	{family: cmdline.GitFamily, class: diagnostic, start: expr{"CONFLICT (", `^CONFLICT \(`}},

	// TAP (node:test, tape, Bats, Perl), ShellCheck
	{class: test, extent: comments, start: expr{"not ok", `^not ok\b[ \d-]*(.*)`}},
	{class: test, extent: comments, start: expr{"Failed test", `^#\s+Failed test '?([^']*)`}},
	{class: crash, extent: indented, start: expr{"(Wstat: ", `^(\S+) +\(Wstat: (?:[1-9]|.*Failed: [1-9])`}},
	{class: crash, extent: indented, loose: true, start: expr{" line ", `^(?:Can't |Undefined subroutine|Global symbol|syntax error|Died).* at \S+ line \d+[.,]`}},
	{family: cmdline.ShellFamily, class: diagnostic, extent: paragraph, loose: true, start: expr{" line ", `^In \S+ line \d+:$`}},

	// Numbered lists of failures: Mocha, Jasmine, RSpec, PHPUnit, JUnit, ExUnit, Playwright
	{class: harmless, extent: section, start: expr{"There w", `^There (?:was|were) \d+ (?:skipped|incomplete|risky)`}, stop: expr{"", `^(?:There w|FAILURES!|ERRORS!|OK)`}},
	{class: test, extent: section, loose: true, start: expr{") ", `^\d{1,4}\) (\S.*)`}, stop: expr{"", `^(?:Finished in|There w|FAILURES!|ERRORS!|Pending:|--$)`}},
}
