//go:build unix

package check

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/shared/testenv"
)

// runStrict returns the exit code and output of a script in the named shell.
func runStrict(t *testing.T, shell, script string) (int, string) {
	t.Helper()
	rewritten, err := strict(script)
	testenv.Must(t, err)
	cmd := exec.CommandContext(t.Context(), testenv.Require(t, shell), "-c", rewritten)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=/usr/bin:/bin"}
	output, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(output)
}

func TestAnyFailureFailsTheScript(t *testing.T) {
	const fails = "(echo FAIL; exit 3)"
	for script, want := range map[string]int{
		fails + " 2>&1 | tail -20":                            3,
		fails + " | cat | cat":                                3,
		"echo a | (exit 3) | cat":                             3,
		fails + " |\n  # a comment\n  cat":                    3,
		fails + "\necho linted":                               3,
		fails + " # it's broken\r\necho linted\r\n":           3,
		fails + `; echo "exit $?"`:                            3,
		fails + " && echo passed\necho linted":                3,
		fails + " | cat && echo passed":                       3,
		fails + " | cat || exit 4":                            4,
		fails + " && exit 0; true":                            3,
		"{ " + fails + "; echo more; } | cat":                 3,
		"for i in 3 0; do (exit $i); done":                    3,
		"echo 3 | while read i; do (exit $i); true; done":     3,
		"f() { " + fails + "; echo more; }; f; true":          3,
		"if true; then " + fails + "; true; fi":               3,
		"case a in a) " + fails + "; true;; esac":             3,
		"if " + fails + " | cat; then true; else exit 4; fi":  4,
		"if " + fails + " | grep -q FAIL; then exit 4; fi":    4,
		"! " + fails + " | grep FAIL":                         1,
		"! ( " + fails + " | grep FAIL)":                      1,
		fails + " | grep -v noise || exit 4":                  4,
		fails + " | grep -q FAIL && exit 4; true":             4,
		"! true\ntrue":                                        1,
		"sh -c '" + fails + " | cat'":                         3,
		`env A=1 sh -ec "` + fails + ` | cat"`:                3,
		"out=$( " + fails + " | cat); echo $out":              3,
		fails + " & true & wait":                              3,
		"(seq 100000; exit 3) | head -1":                      3,
		"(seq 100000; exit 3) | grep -q 5":                    3,
		"cat <<EOF | (cat; exit 3) | cat\na\nEOF\ntrue":       3,
		"echo 'set -e; false; true' > s.sh; . ./s.sh; true":   1,
		"set -eu; " + fails + " | cat":                        3,
		"yes | grep -q n -m0":                                 1,
		"yes | head -1":                                       0,
		"yes | cat | grep -q y":                               0,
		"seq 100000 | head -1; true":                          0,
		"(trap '' PIPE; yes) | head -1":                       0,
		fails + " || true; true":                              0,
		fails + "; test $? = 3":                               0,
		fails + "; code=$?; true; [ $code = 3 ]":              0,
		"! echo a | grep b; true":                             0,
		"! grep a /dev/null | grep -v b":                      0,
		"grep -q a /dev/null && exit 1; true":                 0,
		"for i in 1 2; do [ $i = 1 ] && continue; true; done": 0,
		"n=$(grep a /dev/null | wc -l); [ $n -eq 0 ]":         0,
		"sleep 60 & kill $!; wait":                            0,
		"set -eu; f() { echo $1 | cat; }; f a | grep a":       0,
	} {
		for _, shell := range []string{"bash", "dash"} {
			t.Run(shell+" "+script, func(t *testing.T) {
				t.Parallel()
				if code, output := runStrict(t, shell, script); code != want {
					t.Errorf("exit %d, want %d\n%s", code, want, output)
				}
			})
		}
	}
}

func TestAScriptThatPassesPrintsTheSame(t *testing.T) {
	for script, want := range map[string]string{
		"cat <<EOF | tr a b\na $((1+1))\nEOF\necho c":  "b 2\nc\n",
		"cat <<-'EOF'; echo c\n\ta|b\n\tEOF\necho d":   "a|b\nc\nd\n",
		"x=1; cd /; >/dev/null echo | echo $x$PWD":     "1/\n",
		"(echo e >&2) |& tr e f; time (true) 2>&- | :": "f\n",
		"[[ a ]]|cat;((1))|cat;declare a=1;echo $a":    "1\n",
	} {
		if _, got := runStrict(t, "bash", script); !strings.HasPrefix(got, want) {
			t.Errorf("%q printed %q, want %q", script, got, want)
		}
	}
}

func TestASlowWriterWithoutEndIsCutOff(t *testing.T) {
	t.Parallel()
	if code, output := runStrict(t, "dash", "while true; do echo ready; sleep 0.2; done | grep -q ready"); code != 0 {
		t.Errorf("exit %d\n%s", code, output)
	}
}

// drawScript returns a script in which no failure is handled, and whether a command of it fails.
func drawScript(r *rapid.T, depth int) (script string, fails bool) {
	if depth == 0 {
		fails = rapid.IntRange(0, 5).Draw(r, "fails") == 5
		return map[bool]string{true: "(echo no; exit 3)", false: "echo 'a|b'"}[fails], fails
	}
	a, aFails := drawScript(r, rapid.IntRange(0, depth-1).Draw(r, "depth"))
	b, bFails := drawScript(r, depth-1)
	form := rapid.SampledFrom([]string{
		"%s; %s", "%s # it's a comment\n%s", "{ %s; } && { %s; }", "{ %s; } | { %s; }", "( %s ) 2>&1 | head -1\n%s",
		"for i in 1 2; do %s; done; %s", "if true; then %s; fi; %s", "{ %s; } <<EOF\ntext\nEOF\n%s",
	}).Draw(r, "form")
	return fmt.Sprintf(form, a, b), aFails || bFails
}

func TestAScriptFailsExactlyWhenOneOfItsCommandsDoes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		script, fails := drawScript(r, 3)
		if code, output := runStrict(t, "dash", script); (code != 0) != fails {
			r.Fatalf("exit %d from:\n%s\n%s", code, script, output)
		}
	})
}
