package cmdline

import (
	"fmt"
	"strings"
	"testing"
)

func TestMainNamesWhatAScriptRuns(t *testing.T) {
	for script, want := range map[string]string{
		"echo start # don't stop\n./runtests":         "runtests, test, generic-shell",
		"# run the tests\ngo test ./...":              "go test, test, go",
		"find . -name go.mod -exec ./runtests {} +":   "runtests, test, generic-shell",
		"timeout -s KILL 60 env -u FOO A=1 ./mystery": "mystery, , generic-shell",
		`bash -lc "cd a && cargo +nightly clippy"`:    "cargo clippy, lint, rust",
		"uv run python3.12 -m pytest -x":              "python3.12 -m pytest, test, python",
		"pnpm --filter web run build":                 "pnpm run build, build, node-js",
		"python manage.py test shop":                  "python manage.py, test, python",
		"git status; npm ci":                          "npm ci, install, node-js",
		"git -C sub commit -m 'a b'":                  "git commit, git, git",
		"gh run view 1 --log-failed":                  "gh run view, ci-log, generic-shell",
		"sleep 5; gh pr view":                         "gh pr, gh, generic-shell",
		"cd a; rg b | head":                           "rg, search, generic-shell",
		"cd a":                                        "script, , generic-shell",
	} {
		c := Main(DescribeScript(script))
		if got := fmt.Sprintf("%s, %s, %s", c.Name, c.Kind, c.Family); got != want {
			t.Errorf("%q: got %s, want %s", script, got, want)
		}
	}
}

func TestAnswers(t *testing.T) {
	for command, want := range map[string]Answer{
		"git grep a": Matches, "git log -5": Commits, "git log -p": Text, "git -C a show": Diff, "find . -name a": Paths,
		"find . -exec grep a {} +": Matches, "cat a.go": Text, "cat a.log": Log, "ls a.log": Text, "docker logs a": Log,
		"env": Text, "env go test": NoAnswer, "git push": NoAnswer,
	} {
		if got := Main(Describe(strings.Fields(command))).Answer; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestFiltersThatStopReading(t *testing.T) {
	for script, want := range map[string]bool{
		"head -5": true, "grep -q a": true, "grep -Eqi a": true, "rg -m1 a": true, "grep --max-count=1 a": true,
		"sed 5q": true, "sed -n '/a/{p;q}'": true, "awk '/a/ {exit}'": true,
		"tail -5": false, "grep quiet": false, "sed s/q/a/": false, "awk '{print}'": false,
	} {
		if got := DescribeScript(script)[0].StopsReading; got != want {
			t.Errorf("%s: got %v", script, got)
		}
	}
}

func TestNoProgramHasTwoRows(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range programs {
		for name := range strings.FieldsSeq(p.names) {
			if seen[name] {
				t.Errorf("%s is listed twice", name)
			}
			seen[name] = true
		}
	}
}
