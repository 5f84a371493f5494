package astgrep

import (
	"os/exec"
	"strings"
	"testing"

	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/testenv"
)

// Whatever ast-grep prints, each match can be shown, and is either replaced or counted as skipped.
func FuzzMatches(f *testing.F) {
	env := testenv.New(f)
	env.Write("a.js", "\ufefff(f(1))\r\n")
	w := &workspace.Workspace{Dir: env.Project}
	const outer = `{"file":"a.js","text":"f(f(1))","range":{"byteOffset":{"start":3,"end":10}},"replacement":"g\n","replacementOffsets":{"start":3,"end":10}}`
	f.Add([]byte(strings.NewReplacer("f(f(1))", "f(1)", ":3", ":5", ":10", ":9").Replace(outer) + "\n" + outer + "\n"))
	f.Fuzz(func(t *testing.T, output []byte) {
		matches, err := readMatches(output)
		if err != nil {
			return
		}
		sortMatches(matches)
		for _, match := range matches {
			if match.File != "a.js" {
				return
			}
			if len(match.Within(32)) == 0 {
				t.Errorf("%s cannot be cut", match.JSON)
			}
		}
		changes, skipped, err := Result{Matches: matches}.Changes(w)
		if err == nil && len(matches) > 0 && (len(changes) != 1 || changes[0].Count+skipped != len(matches)) {
			t.Errorf("%d matches became %+v, with %d skipped", len(matches), changes, skipped)
		}
	})
}

// A file that we name to ast-grep, and that it takes for another language, would be skipped without a word.
func TestAstGrepKnowsEveryExtensionThatItIsGiven(t *testing.T) {
	program, env := testenv.Require(t, Program), testenv.New(t)
	for language := range strings.FieldsSeq("javascript typescript tsx python ruby go rust java kotlin swift c cpp csharp html css json yaml php scala lua bash elixir") {
		var named []string
		for _, extension := range extensions(language) {
			if name := "a" + extension; isReadByName(name, language) {
				env.Write(name, "1\n")
				named = append(named, name)
			}
		}
		cmd := exec.Command(program, append([]string{"run", "--inspect=entity", "--threads=1", "--lang=" + language, "--pattern=$A"}, named...)...)
		cmd.Dir = env.Project
		output, _ := cmd.CombinedOutput() // no match gives 1
		for _, name := range named {
			testenv.Want(t, string(output), "entity|file|"+name+":")
		}
	}
}
