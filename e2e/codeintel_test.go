package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

// goShop returns an installed home with gopls, and a project with one type error.
func goShop(t *testing.T, model *codextest.Model) *testenv.Env {
	t.Helper()
	env := installed(t, model, "--only", "code-intel")
	writeGoShop(t, env)
	return env
}

func writeGoShop(t *testing.T, env *testenv.Env) {
	t.Helper()
	withGo(t, env)
	env.Link("gopls", "ast-grep")
	env.Write(filepath.Join(env.Home, ".config/go/telemetry/mode"), "off")
	env.Write("go.mod", "module shop\n\ngo 1.26\n")
	env.Write("cart/cart.go", "package cart\n\nfunc Price(count int) int { return count }\n")
	env.Write("main.go", "package main\n\nimport \"shop/cart\"\n\nfunc main() { cart.Price(\"two\") }\n")
}

func TestCodeIntelInTheSandbox(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		model := codextest.NewModel(t,
			mode.Tool("omx_code_intel", "lsp_find_references", `{"symbol":"cart.Price"}`),
			mode.Tool("omx_code_intel", "lsp_diagnostics", `{"file":"main.go"}`),
			mode.Shell("omx code-intel diagnostics main.go"),
			mode.Shell(`omx code-intel replace 'cart.Price($A)' 'cart.Price(2)' go --dry-run=false`),
			mode.Tool("omx_code_intel", "lsp_diagnostics", `{"file":"main.go"}`),
			mode.Tool("omx_code_intel", "lsp_rename", `{"symbol":"Price","newName":"Cost","dryRun":false}`),
		)
		env := goShop(t, model)
		codextest.Run(t, env, mode)

		outputs := model.Outputs()
		if len(outputs) != 6 {
			t.Fatalf("got %d tool results, want 6: %q", len(outputs), outputs)
		}
		testenv.Want(t, outputs[0], "cart/cart.go:3: func Price(count int) int", `main.go:5: func main() { cart.Price("two") } [main]`+"\nexact")
		testenv.Want(t, outputs[1], "main.go:5:26: error: ", "checked by gopls, 1 problem")
		testenv.Want(t, outputs[2], "main.go:5:26: error: ", "checked by gopls, 1 problem")
		testenv.Want(t, outputs[3], "wrote 1 edit in 1 file")
		testenv.Want(t, outputs[4], "checked by gopls, 0 problems")
		testenv.Want(t, outputs[5], "approval")
	})
}

func TestCodeIntelEditsOnlyWhereCodexCould(t *testing.T) {
	for sandbox, wantEdit := range map[string]bool{"workspace-write": true, "read-only": false} {
		t.Run(sandbox, func(t *testing.T) {
			mode := codextest.Direct
			model := codextest.NewModel(t,
				mode.Tool("omx_code_intel", "lsp_diagnostics", `{"file":"main.go"}`),
				mode.Tool("omx_code_intel", "ast_grep_replace", `{"pattern":"cart.Price($A)","replacement":"cart.Price(2)","language":"go","dryRun":false}`),
				mode.Tool("omx_code_intel", "lsp_rename", `{"symbol":"Price","newName":"Cost","dryRun":false}`),
			)
			env := goShop(t, model)
			env.Run("codex", "exec", "-m", string(mode), "-s", sandbox, "-c", "sandbox_workspace_write.exclude_slash_tmp=true",
				"-c", `mcp_servers.omx_code_intel.default_tools_approval_mode="approve"`, "Go ahead.")

			outputs := model.Outputs()
			testenv.Want(t, outputs[0], "checked by gopls, 1 problem")
			if edited := strings.Contains(env.Read("main.go"), "cart.Cost(2)"); edited != wantEdit {
				t.Errorf("edited is %v: %q", edited, outputs)
			}
			if !wantEdit {
				testenv.Want(t, outputs[1], "read-only", "not_allowed")
			}
		})
	}
}
