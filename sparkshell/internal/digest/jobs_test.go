package digest

import (
	"fmt"
	"strings"
	"testing"
)

// travisJob returns the log of a job whose one command failed with this output.
func travisJob(output string) string {
	return "Build system information\n" + numbered(50, "Setting up lib%d ...") + "$ ./check\n" + output +
		"\nThe command \"./check\" exited with 1.\n"
}

func digestOfFailure(output string) Digest {
	return run{Argv: []string{"./ci.sh"}, Exit: 1, stdout: output}.digest()
}

func wantLeftOut(t *testing.T, d Digest, noise ...string) {
	t.Helper()
	for _, text := range noise {
		if strings.Contains(d.Text, text) {
			t.Errorf("the digest has %q:\n%s", text, d.Text)
		}
	}
}

// Each report is to be quoted whole, alone or in a CI job, however much follows it.
func TestReportsOfMoreLanguages(t *testing.T) {
	for name, test := range map[string]struct{ report, after string }{
		"nose": {
			"FAIL: Totals include the tax.\nTraceback (most recent call last):\n  File \"t.py\", line 3, in check\nAssertionError: 100 != 110\n",
			"Ran 9 tests in 0.1s\n" + numbered(300, "Destroying database %d"),
		},
		"ScalaTest": {
			"[info] - should add tax *** FAILED ***\n[info]   100 did not equal 110 (CartSpec.scala:31)\n",
			numbered(300, "[info] - should fail on input %d"),
		},
		"clojure.test": {
			"lein test :only shop.cart-test/total\n\nFAIL in (total) (cart_test.clj:14)\nadds the tax\nexpected: (= 110 (total cart))\n  actual: (not (= 110 100))\n",
			numbered(300, "\nReflection warning, shop/a.clj:%d:3 - call to size can't be resolved."),
		},
		"EUnit": {
			"  cart_tests: total_test...*failed*\nin function cart_tests:total_test/0 (test/cart_tests.erl, line 12)\n**error:{badmatch,100}\n",
			"\n" + numbered(300, "  cart_tests: case%d_test...ok"),
		},
		"Dart": {
			"00:09 +150 -1: test/cart_test.dart: adds tax [E]\n  Expected: <110>\n    Actual: <100>\n  test/cart_test.dart 14:5  main.<fn>\n",
			numbered(300, "00:10 +%d -1: test/tax_test.dart: fails if empty") + "00:31 +450 -1: Some tests failed.\n",
		},
		"Julia": {
			"cart: Test Failed at /src/test/cart.jl:9\n  Expression: total(cart) == 110\n   Evaluated: 100 == 110\n",
			"Test Summary: | Pass  Fail  Total\n" + numbered(300, "  set%d |   4   4"),
		},
		"Busted": {
			"Failure → spec/cart_spec.lua @ 12\ncart adds the tax\nPassed in:\n(number) 100\n",
			numbered(300, "\nPending → spec/tax_spec.lua @ %d\nfails on an invalid rate"),
		},
		"Hspec": {
			"  test/CartSpec.hs:41:5:\n  1) Cart adds the tax\n       expected: 110\n        but got: 100\n",
			"Finished in 0.1 seconds\n" + numbered(300, "  50%% ( %d / 600) in 'Cart'"),
		},
		"R CMD check": {
			"* checking examples ... ERROR\nRunning examples in ‘shop-Ex.R’ failed\n> total(cart)\nExecution halted\n",
			numbered(300, "* checking part %d ... OK"),
		},
		"TeX": {
			"! Undefined control sequence.\nl.212 The total is \\euro\n",
			numbered(300, "\nUnderfull \\hbox (badness 10000) in paragraph at line %d"),
		},
		"OCaml": {
			"File \"src/cart.ml\", line 12, characters 14-19:\nError: This expression has type float but an expression was expected of type\n         int\n",
			"\n" + numbered(300, "installed part%d"),
		},
		"PHP_CodeSniffer": {
			"FILE: /src/Cart.php\n 12 | ERROR   | [x] Expected 1 space after IF keyword; 0 found\n 77 | ERROR   | [ ] Missing doc comment\n",
			numbered(300, "Processing file%d"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			output := strings.Repeat("=", 70) + "\n" + test.report + test.after
			for _, log := range []string{output, travisJob(output)} {
				wantFacts(t, digestOfFailure(log), strings.Split(test.report, "\n")...)
			}
			if !(run{Argv: []string{"./check"}, Exit: 1, stdout: output}).report().Recognised {
				t.Error("no format reader knew the report")
			}
		})
	}
}

func TestFailedJobs(t *testing.T) {
	causes := "[ERROR] Failed to resolve a plugin: " + strings.Repeat("could not read its parent, ", 30) + "as the mirror is gone"
	fetchFailure := "fetch: server returned error: 502\n"
	for name, test := range map[string]struct {
		log         string
		facts, junk []string
	}{
		"a stalled job": {
			log:   "$ ./check\nwaiting for the lock\n\nNo output has been received in the last 10m0s\nSee the manual.\n\nThe build has been terminated\n",
			facts: []string{"waiting for the lock", "No output has been received", "The build has been terminated"},
		},
		"a command of several lines that echoes others": {
			log: "$ if true; then\n  ./check\nfi\nsorting is off in a.txt\n$ cleanup\ndone\n" +
				"The command \"if true; then\n  ./check\nfi\" exited with 1.\n",
			facts: []string{"sorting is off in a.txt"},
		},
		"warnings that a later check takes for errors": {
			log: "$ R CMD check\n* checking Rd files ... WARNING\nArgument names in code not in docs:\n  tax\n* DONE\n" +
				"The command \"R CMD check\" exited with 0.\n$ ./list\n" + numbered(200, "part%d * 0.1 2018-01-01 (R 3.5.0)") +
				"Done. Your build exited with 1.\n",
			facts: []string{"Rd files ... WARNING", "Argument names in code not in docs: tax"},
		},
		"a log printed after the failure": {
			log:   travisJob("building") + "$ cat build.log\n" + numbered(90, "step %d") + "error: no rule for cart.o\n  needed by shop\n",
			facts: []string{"error: no rule for cart.o", "needed by shop"},
		},
		"clean-up after a known report": {
			log:   travisJob("cart.c:3:1: error: unknown type\n") + "$ ./upload\nerror: no token\n",
			facts: []string{"unknown type"}, junk: []string{"no token"},
		},
		"a chain of causes on one line": {log: travisJob(causes), facts: []string{causes}},
		"a quiet line inside a passage": {
			log:   travisJob("error: the cart is off\n-----\nusing rates.csv\nerror: so is the tax\n" + strings.ReplaceAll(generateLoggedErrors(400), "ERROR", "")),
			facts: []string{"error: the cart is off ----- using rates.csv error: so is the tax"},
		},
		"an image build": {
			log: travisJob(fetchFailure + numbered(200, "#7 sha256:ab%d 0B / 1kB 0.1s") + numbered(200, " * [new tag] v%[1]d -> v%[1]d") +
				"Dockerfile:4\n   3 |     ARG V\n   4 | >>> RUN fetch\n"),
			facts: []string{fetchFailure, "4 | >>> RUN fetch"}, junk: []string{"sha256:ab100 ", "v185 "},
		},
		"a coverage table": {
			log:   travisJob("the cart is off by one\n" + numbered(400, " f%d.js | 100 | 91.5 | 100 | 100 | 7")),
			facts: []string{"the cart is off by one"}, junk: []string{"f350.js"},
		},
		"Surefire's closing list": {
			log: travisJob("Tests in error:\n" + numbered(12, "  CartTest.case%d:4 » NullPointer") +
				numbered(200, "Tests run: %d, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 1 sec\nadds(shop.TaxTest)  Time elapsed: 0 sec")),
			facts: []string{"case1:4", "case12:4"}, junk: []string{"Tests run: 190,"},
		},
		"errors that passing tests log": {
			log: travisJob("CartTest > tax() FAILED\n" + numbered(25, "    row %d of the receipt is not as it was saved") +
				generateLoggedErrors(120)),
			facts: []string{"row 1 of", "row 12 of"},
		},
		"pytest after another tool's open report": {
			log: travisJob("---- end stdout ----\n" + numbered(200, "Error from server: no hook for item %d of the manifest, which was not applied") +
				"===== FAILURES =====\n____ test_tax ____\n" + numbered(200, ">   call%[1]d()\n\nsrc/a.py:%[1]d: ") + ">   total()\nE   KeyError: 'rate'\n"),
			facts: []string{"test_tax", "> total()", "KeyError: 'rate'"}, junk: []string{"call150", "item 150 "},
		},
		"steps of an image build that did not fail": {
			log: travisJob("#1 0.1 fatal: not a valid object\n#2 0.1 asking for rates\n#3 0.2 error: stopped\n#1 DONE 0.3s\n" +
				numbered(30, "#4 0.4 + verify part%d") + "#4 DONE 0.5s\n#2 0.6 no rates for today\n#2 ERROR: exit code: 1\n#3 CANCELED\n"),
			facts: []string{"asking for rates", "no rates for today"}, junk: []string{"not a valid object", "verify part", "stopped"},
		},
		"a cause under lines that recur": {
			log: travisJob("* What went wrong:\n" + strings.Repeat("  > Could not resolve shop:rates:1.0, which the cart of the shop needs\n", 300) +
				"  > java.lang.StackOverflowError (no message)\n" + strings.ReplaceAll(generateLoggedErrors(400), "10:00:00 ERROR", "\nnote:")),
			facts: []string{"Could not resolve shop:rates", "StackOverflowError"},
		},
		"one failed class among Ant's": {
			log: travisJob(numbered(200, "[junitlauncher] Tests run: %d, Failures: 0, Aborted: 0, Skipped: 0, Time elapsed: 1 sec") +
				"[junitlauncher] Tests run: 2, Failures: 1, Aborted: 0, Skipped: 0, Time elapsed: 9 sec\n" +
				numbered(200, "[junitlauncher] Tests run: %d, Failures: 0, Aborted: 0, Skipped: 0, Time elapsed: 1 sec")),
			facts: []string{"Failures: 1,"}, junk: []string{"run: 150,"},
		},
		"javac's details behind Maven": {
			log:   travisJob(numbered(90, "[ERROR] /src/Cart.java:[%[1]d,9] cannot find symbol\n[ERROR] symbol:   class Rate%[1]d\n[ERROR] location: class Cart")),
			facts: []string{"Cart.java:[1,9] cannot find symbol [ERROR] symbol: class Rate1"},
		},
		"nested titles of many failures": {
			log:   travisJob(numbered(300, "  %[1]d) cart\n       adds item %[1]d:\n     AssertionError: expected %[1]d to equal 0\n")),
			facts: []string{"5) cart adds item 5: AssertionError: expected 5"}, junk: []string{"cart\n  - "},
		},
		"suites that fail alike": {
			log:   travisJob(numbered(3, "FAIL cart%d.test.js\n  ● Test suite failed to run\n\n    Cannot find module 'rates'\n")),
			facts: []string{"(×3)", "cart3.test.js"},
		},
		"tracebacks that passing tests print": {
			log: travisJob(strings.ReplaceAll(generateLoggedErrors(90), "10:00:00 ERROR", "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nOSError:") +
				strings.Repeat("=", 70) + "\nFAIL: test_tax (shop.Cart)\n" + numbered(8, "row %d is off") + "Ran 9 tests in 1s\n" + numbered(400, "note %d on the weather")),
			facts: []string{"test_tax", "row 2 is off"},
		},
		"a script that only speaks of errors": {
			log: "##[group]Run set -e\necho \"Error: no rates\"\nshell: /bin/bash\n##[endgroup]\n" +
				"##[group]Run ./check\n##[endgroup]\nthe cart is off\n##[error]Process completed with exit code 1.\n" +
				"##[group]Run ls *.log | xargs cat\n##[endgroup]\nerror: no rule for cart.o\n  needed by shop\n",
			facts: []string{"the cart is off", "needed by shop"}, junk: []string{"no rates"},
		},
		"the start of a long list of errors": {
			log:   travisJob("rates.conf\n" + strings.ReplaceAll(generateLoggedErrors(150), "10:00:00 ERROR", "✖")),
			facts: []string{"rates.conf", "service aa ", "service ab ", "service ft "},
		},
		"tracebacks that end alike": {
			log:   travisJob(numbered(2, "Traceback (most recent call last):\n  File \"t%d.py\", line 1, in <module>\nImportError: no module six")),
			facts: []string{"t1.py", "t2.py"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := digestOfFailure(test.log)
			wantFacts(t, d, test.facts...)
			wantLeftOut(t, d, test.junk...)
		})
	}
}

// generateLoggedErrors returns lines of a logger, no two in the same words.
func generateLoggedErrors(count int) string {
	var lines strings.Builder
	for n := range count {
		fmt.Fprintf(&lines, "10:00:00 ERROR the service %c%c turned down a request\n", 'a'+n/26, 'a'+n%26)
	}
	return lines.String()
}
