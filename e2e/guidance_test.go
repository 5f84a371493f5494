package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

func TestSetupAddsLittleToARequest(t *testing.T) {
	t.Parallel()
	// With direct calls, Codex adds three tools of its own, 1,940 bytes, for any MCP server.
	limits := map[codextest.Mode]int{codextest.CodeMode: 2000, codextest.Direct: 2000 + 1940}
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		model := codextest.NewModel(t)
		env := testenv.New(t, binDir)
		codextest.Install(env, model)
		codextest.Run(t, env, mode)
		env.Run("omx", "setup")
		trustHooks(t, env)
		codextest.Run(t, env, mode)

		// Paths count at the length that they have for a user.
		usual := strings.NewReplacer(binDir, "/home/someone/.local/bin", env.Home, "/home/someone")
		before, after := usual.Replace(model.Requests()[0].Body), usual.Replace(model.Requests()[1].Body)
		testenv.Want(t, after, "turn-a-request-into-checked-goals", "run-a-team-of-parallel-workers", "explain-what-a-session-cost")
		added := len(after) - len(before)
		t.Logf("setup adds %d bytes", added)
		if added > limits[mode] {
			t.Errorf("that is over %d", limits[mode])
		}
	})
}

func TestEachExampleCallInTheGuidanceWorksAsWritten(t *testing.T) {
	t.Parallel()
	var calls []string
	model := codextest.NewModelFunc(t, func(r codextest.Request) codextest.Step {
		if r.Number == 0 {
			calls = regexp.MustCompile("mcp__omx_\\w+\\([^`]*\\)").FindAllString(r.Body, -1)
		}
		if r.Number >= len(calls) {
			return codextest.Say("done")
		}
		return codextest.Script("const r = await tools." + calls[r.Number] + "; text(r.isError ? 'refused: ' + r.content[0].text : 'answered')")
	})
	env := installed(t, model)
	withGo(t, env)
	env.Link("gopls")
	env.Write("go.mod", "module shop\n\ngo 1.26\n")
	env.Write("cart.go", "package shop\n\ntype Cart struct{}\n\nfunc (Cart) Total() {}\n")
	env.Vars = append(env.Vars, "OMX_EXPLORE_BACKEND=local")
	codextest.Run(t, env, codextest.CodeMode)

	outputs := model.Outputs()
	if written := strings.Count(env.Read(filepath.Join(env.CodexHome, "AGENTS.md")), "mcp__"); written == 0 || len(outputs) != written {
		t.Fatalf("AGENTS.md has %d calls, and %d were made", written, len(outputs))
	}
	for _, output := range outputs {
		testenv.Want(t, output, "answered")
	}
}
