package cmdline

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/shared/fault"
	"omx/shared/proc"
	"omx/shared/testenv"
)

func TestSimpleReadsWordsAsBashDoes(t *testing.T) {
	bash := testenv.Require(t, "bash")
	for _, script := range []string{
		`go test -v ./...`,
		`rg 'a|b' "Vec<T>" a\ b '' "x\"y\n\$z\\" \*.go`,
		`go test -run ^TestA$ . # why`,
		"go test \\\n  -v;\n",
		`find . -name '*.go' {} [ HEAD~1 --at=~ "~" '{a,b}' 한글`,
	} {
		words, err := Simple(script)
		if err != nil {
			t.Errorf("%s: %v", script, err)
			continue
		}
		want, err := exec.Command(bash, "-c", `printf '%s\0' `+script).Output()
		if got := strings.Join(words, "\x00") + "\x00"; err != nil || got != string(want) {
			t.Errorf("%s: got %q, bash has %q (%v)", script, got, want, err)
		}
	}
}

func TestSimpleNamesWhatItRefuses(t *testing.T) {
	for feature, scripts := range map[Feature][]string{
		Pipe:         {"a | b", "a |& b"},
		List:         {"a; b", "a && b", "a || b", "a\nb"},
		Background:   {"a &"},
		Redirection:  {"a > f", "a 2>&1", "a <<< x", "> f"},
		Substitution: {"a $(b)", "a `b`", `a "$(b)"`, "a <(b)", "a $((1))"},
		Variable:     {"a $B", `a "x${B}"`},
		Assignment:   {"A=1 a", "A=1"},
		Glob:         {"a *.go", "a b?", "a [bc]", `a ["b"]`, "a @(b|c)"},
		Braces:       {"a {b,c}", "a x{1..3}", `a {"b",c}`},
		Tilde:        {"a ~/b", "a B=~/c"},
		DollarQuote:  {`a $'\n'`},
		Compound:     {"(a)", "{ a; }", "! a", "time a", "if a; then b; fi", "export A=1"},
	} {
		for _, script := range scripts {
			_, err := Simple(script)
			if refusal, ok := errors.AsType[*NotSimpleError](err); !ok || refusal.Feature != feature {
				t.Errorf("%q: got %v, want %s", script, err, feature)
			}
		}
	}
	for script, code := range map[string]fault.Code{
		"": fault.InvalidInput, "a 'b": fault.InvalidInput, "a\x00b": fault.InvalidInput,
		strings.Repeat("(", MaxScript):   fault.TooLarge,
		strings.Repeat("a", MaxScript+1): fault.TooLarge,
	} {
		if _, err := Simple(script); err == nil || fault.CodeOf(err) != code {
			t.Errorf("%.20q: got %v, want %s", script, err, code)
		}
	}
}

func TestCallsKnowWhereTheirOutputGoes(t *testing.T) {
	calls, err := Calls("A=$(a 1) b \"x$Y\" *.go >f; c | d 2>&1 </dev/null\nfor i in 1; do f() { e; }; g; done\n" +
		"cat <<E\n$(h)\nE\n{ i; j | k; } 2>f; (l &) && while m; do :; done\nif then")
	if err == nil {
		t.Error("the syntax error is not reported")
	}
	var got []string
	for _, call := range calls {
		got = append(got, fmt.Sprintln(call.Words, call.Output, call.Background, call.Looped))
	}
	want := `[b x${_} *.go] redirected false false
[a 1] captured false false
[c] piped false false
[d] shown false false
[e] captured false false
[g] shown false false
[cat] shown false false
[h] captured false false
[i] redirected false false
[j] piped false false
[k] redirected false false
[l] shown true false
[m] shown false true
[:] shown false true
`
	if got := strings.Join(got, ""); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestQuotedWordsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOf(rapid.StringMatching("[ -~\n\t한]{0,8}")).Draw(t, "args")
		script := "run"
		for _, arg := range args {
			script += " " + proc.Quote(arg)
		}
		if words, err := Simple(script); err != nil || !slices.Equal(words[1:], args) {
			t.Fatalf("%s: got %q, %v", script, words, err)
		}
	})
}

func FuzzSimple(f *testing.F) {
	f.Add(`a "b\"" 'c' d\ e`)
	f.Add("a $(b) | c")
	f.Fuzz(func(t *testing.T, script string) {
		calls, _ := Calls(script)
		if words, err := Simple(script); err == nil && (len(calls) != 1 || !slices.Equal(calls[0].Words, words)) {
			t.Errorf("Simple has %q, Calls has %v", words, calls)
		}
	})
}
