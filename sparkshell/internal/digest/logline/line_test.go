package logline

import (
	"testing"

	"omx/sparkshell/internal/digest/sieve"
	"omx/sparkshell/internal/digest/weight"
)

func readOne(text string) Line {
	s := sieve.New(func([]byte) {})
	s.Write(false, []byte(text+"\n"))
	return Read(s.Close()).Lines[0]
}

func TestCleaning(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\r":                       "red",
		"^[[31mred^[[0m ^[[:space:]]":                  "red ^[[:space:]]",
		"\x1b]8;;file:///a\x1b\\link\x1b]8;;\a":        "link",
		"10%\r50%\r\x1b[Kdone":                         "done",
		"10%\rerror: lost\r50%":                        "error: lost 50%",
		"ab\bc\x00":                                    "ac",
		"caf\xe9":                                      "caf\ufffd",
		"travis_fold:start:x\r\x1b[0K$ make":           "$ make",
		"job\tstep\t2026-01-02T03:04:05.1234567Z text": "text",
		"2026-01-02T03:04:05.123456Z 01E text":         "text",
		"\x1b_bk;t=1700000000\atext":                   "text",
		`{"Time":"t","Action":"output","Package":"p","Output":"a\tb\n"}`: "a\tb",
	} {
		if got := readOne(raw).Text; got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestAlarm(t *testing.T) {
	for _, text := range []string{
		"error: no", "[ERROR] x", "npm ERR! gone", "KeyError: 'a'", `{"level":"error","msg":"x"}`, "level=fatal msg=x", "✗ adds", "[오류] 금액",
		"sh: foo: command not found", "the upload failed.", "child exited with code 3", `"GET /a HTTP/1.1" 503 12`, "실패 3건",
		"make[1]: *** [all] Killed", "[ FAIL 2 | WARN 0 | SKIP 0 | PASS 6 ]",
	} {
		if l := readOne(text); l.Alarm < weight.Clear {
			t.Errorf("%q: alarm %.2f is too low", text, l.Alarm)
		}
	}
	for _, text := range []string{
		"src/error.c", "cc -Werror a.c", "handles_error", "0 failed", "Errors: 0", "no errors", "error=nil", "실패 0건", "exit code 0",
		"✓ reports an error", "INFO user not found", "connection refused, retrying", "a test of error paths",
		"[ FAIL 0 | WARN 0 | SKIP 0 | PASS 6 ]", "Aborted: 0", "The subject of the mail: *** note ***", "⠹ error checks",
	} {
		if l := readOne(text); l.Alarm >= weight.Clear {
			t.Errorf("%q: alarm %.2f is too high", text, l.Alarm)
		}
	}
}

func TestBody(t *testing.T) {
	for text, want := range map[string]string{
		"    [javac] A.java:1: error": "A.java:1: error",
		"[junitlauncher] Running A":   "Running A",
		"#7 0.15 [INFO] built":        "built",
		"  [a] a choice":              "[a] a choice",
	} {
		if got := readOne(text).Body; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPlace(t *testing.T) {
	for text, want := range map[string]string{
		"  at f (src/a.js:3:14)":    "src/a.js:3:14",
		`C:\src\B.cs(5,19): error`:  `C:\src\B.cs(5,19)`,
		"[ERROR] /a/B.java:[7,2] x": "/a/B.java:[7,2]",
		"dial example.com:443":      "",
		"at 10.0.0.1:80, 12:30:01":  "",
	} {
		if l := readOne(text); l.Place() != want {
			t.Errorf("%q: got %q, want %q", text, l.Place(), want)
		}
	}
}
