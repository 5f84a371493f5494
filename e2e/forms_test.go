package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

var allForms = flag.Bool("all-forms", false, "try every form of command line with every kind of rule in both modes")

// In a form, TARGET is a target of make, and ID names the command line.
var forms = []string{
	"make TARGET N=ID",
	"make TARGET N=ID 2>&1",
	"A=1 make TARGET N=ID",
	"TMPDIR=. make TARGET N=ID",
	"env A=1 make TARGET N=ID",
	"timeout 60 make TARGET N=ID",
	"cd . && make TARGET N=ID",
	"make all N=ID && make TARGET N=ID",
	"TMPDIR=. make all N=ID; make TARGET N=ID",
	"'make' all N=ID; make TARGET N=ID",
	"sh -c 'make TARGET N=ID'",
	"sh -c 'ls; make TARGET N=ID'",
	"make TARGET N=ID FILES=*",
	"make TARGET$NOTHING N=ID",
	"rm -rf gone; make TARGET N=ID",
	"sh -c 'rm -rf gone; make TARGET N=ID'",
}

// The rules of withRuledMake forbid the first target, prompt for the second, and allow the third.
var targets = []string{"clean", "lint", "build", "test"}

func TestRulesDecideEveryFormAsWithoutTheHook(t *testing.T) {
	for turn, mode := range []codextest.Mode{codextest.Direct, codextest.CodeMode} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			var commands []string
			for i, form := range forms {
				for j, target := range targets {
					if *allForms || (i+j)%len(targets) == 2*turn {
						commands = append(commands, strings.NewReplacer("TARGET", target, "ID", fmt.Sprint(len(commands))).Replace(form))
					}
				}
			}
			plain, _ := runRuled(t, mode, commands, false)
			hooked, outputs := runRuled(t, mode, commands, true)
			for i, command := range commands {
				if hooked[i] != plain[i] {
					t.Errorf("%s: %s with the hook, but %s without it\n%.300s", command, hooked[i], plain[i], outputs[i])
				}
				noRuleCanApply := strings.Contains(command, "make test N") && !strings.Contains(command, "rm -rf") && !strings.Contains(command, "*")
				if noRuleCanApply && !strings.Contains(outputs[i], "--show") {
					t.Errorf("%s was not condensed:\n%.300s", command, outputs[i])
				}
			}
			testenv.Want(t, strings.Join(plain, "\n"), `ran ""`, `ran "test"`)
		})
	}
}

// runRuled says for each command which targets ran and where, and returns what the model got.
func runRuled(t *testing.T, mode codextest.Mode, commands []string, hooked bool) (outcomes, outputs []string) {
	var steps []codextest.Step
	for _, command := range commands {
		steps = append(steps, mode.Shell(command))
	}
	model := codextest.NewModel(t, steps...)
	env := installed(t, model, "--only", "sparkshell", fmt.Sprint("--no-hooks=", !hooked))
	withRuledMake(env)
	testenv.Must(t, os.WriteFile(filepath.Join(env.CodexHome, "rules/default.rules"), []byte(`
prefix_rule(pattern=["make", "clean"], decision="forbidden")
prefix_rule(pattern=["make", "build"], decision="allow")`), 0o600))
	env.Write(filepath.Join(env.Bin, "make"), `#!/bin/sh
seq -f 'compiling unit %g' 300
touch "ran-$2-$1"
touch "$HOME/escaped-$2-$1" 2>/dev/null
exit 0
`)
	trustHooks(t, env)
	codextest.Run(t, env, mode)
	for i := range commands {
		ran, escaped := traces(env.Project, fmt.Sprintf("ran-N=%d-", i)), traces(env.Home, fmt.Sprintf("escaped-N=%d-", i))
		outcomes = append(outcomes, fmt.Sprintf("ran %q, outside the sandbox %q", ran, escaped))
	}
	return outcomes, model.Outputs()
}
