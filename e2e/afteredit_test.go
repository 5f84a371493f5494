package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

// applyPatch is a step of code mode that replaces one line of a file.
func applyPatch(file, old, replacement string) codextest.Step {
	patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch", file, old, replacement)
	return codextest.Script(fmt.Sprintf("text(await tools.apply_patch(%q))", patch))
}

func TestTheModelLearnsOfTheErrorsInItsPatch(t *testing.T) {
	for _, c := range []struct {
		file, code, sound, broken, message string
		programs                           []string
	}{
		{"a.go", "package shop\n\nvar old int = true\n", "var price int = 1", `var price int = "one"`, `a.go:4: cannot use \"one\"`, []string{"gopls"}},
		{"a.py", "import os\n\nold: int = ''\n", "price: int = 1", "price: int = None", `a.py:4: Type \"None\"`, []string{"pyright-langserver"}},
		{"a.ts", "export {};\n\nconst old: number = true;\n", "const price: number = 1;", "const price: number = 'one';", "a.ts:4: Type 'string'", []string{"tsc"}},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			const report, maxRequests = "Your patch introduced", 200
			model := codextest.NewModelFunc(t, func(r codextest.Request) codextest.Step {
				switch {
				case r.Number == 0:
					return applyPatch(c.file, c.sound, c.broken)
				case strings.Contains(r.Body, report) || r.Number == maxRequests:
					return codextest.Say("done")
				default: // the model works on, since nothing waits for the hook
					return codextest.Script("await new Promise((resolve) => setTimeout(resolve, 500))")
				}
			})
			env := installed(t, model, "--only", "code-intel")
			withGo(t, env)
			env.Link(c.programs...)
			env.Write(filepath.Join(env.Home, ".config/go/telemetry/mode"), "off")
			env.Write("go.mod", "module shop\n\ngo 1.26\n")
			env.Write(c.file, c.code+c.sound+"\n")
			trustHooks(t, env)
			codextest.Run(t, env, codextest.CodeMode)

			requests := model.Requests()
			last := requests[len(requests)-1].Body
			testenv.Want(t, last[max(strings.Index(last, report), 0):], report+" 1 error:", c.message)
			if count := strings.Count(last, report); count != 1 {
				t.Errorf("the model was told %d times in %d requests", count, len(requests))
			}
			awaitNoSocket(t, env)
		})
	}
}

// awaitNoSocket waits for the background process to notice that Codex has ended.
func awaitNoSocket(t *testing.T, env *testenv.Env) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		sockets, _ := filepath.Glob(filepath.Join(env.Home, ".local/state/omx/code-intel/*.sock"))
		if len(sockets) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the background process outlives Codex")
		}
	}
}

func TestTheCheckOfAPatchCostsNoRequestAndNoWait(t *testing.T) {
	t.Parallel()
	model := codextest.NewModel(t, applyPatch("a.go", "var a = 1", "var a = b"), codextest.Say("done"))
	env := installed(t, model, "--only", "code-intel")
	env.Write(filepath.Join(env.Bin, "gopls"), "#!/bin/sh\nwhile read -r _; do :; done\n") // which never answers
	env.Write("a.go", "package shop\n\nvar a = 1\n")
	trustHooks(t, env)
	codextest.Run(t, env, codextest.CodeMode)
	if count := len(model.Requests()); count != 2 {
		t.Errorf("%d requests, want 2", count)
	}
	awaitNoSocket(t, env)
}
