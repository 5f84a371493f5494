package digest

import (
	"strings"
	"testing"
)

func TestFirstFailureOfARunInProgress(t *testing.T) {
	passes := numbered(300, "--- PASS: TestOK%d (0.00s)")
	for _, test := range []struct{ script, output, want string }{
		{"go test", passes, ""},
		{"go test", passes + "--- FAIL: TestTax (0.00s)\n    tax_test.go:9: want 2\n--- FAIL: TestLater (0.00s)\n" + passes, "TestTax: tax_test.go:9: want 2"},
		{"go test -v", "=== RUN   TestRetry\n    a_test.go:3: ERROR: simulated\n--- PASS: TestRetry (0.00s)\n", ""},
		{"pytest", "tests/test_a.py ....  [ 10%]\ntests/test_b.py ..F.  [ 20%]\n", "tests/test_b.py ..F.  [ 20%]"},
		{"jest", "PASS a.test.js\nFAIL b.test.js\n  ● adds tax\n\n    Expected: 2\n\nPASS c.test.js\n", "FAIL b.test.js\n● adds tax\nExpected: 2"},
		{"./deploy", "uploading\nerror: bucket is gone\nuploading\n", "error: bucket is gone"},
		{"rg error", "error: bucket is gone\n", ""},
	} {
		r := NewReader([]string{"sh", "-c", test.script})
		r.Write(Stdout, []byte(test.output))
		if got := r.FirstFailure(); got != test.want {
			t.Errorf("%s: got %q, want %q", test.script, got, test.want)
		}
		// Looking does not change the digest.
		if got, want := r.Finish(Outcome{Known: true}).Fit(defaultBudget, "").Text, (run{Argv: strings.Fields(test.script), stdout: test.output}).digest().Text; got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}
