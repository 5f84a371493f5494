package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/codextest"
	"omx/shared/jsondoc"
	"omx/shared/mcptest"
	"omx/shared/testenv"
)

// everyTool has a call of each tool, in an order in which each succeeds. OLD
// stands for the id of a stored note.
var everyTool = []struct{ tool, arguments, want string }{
	{"state_write", `{"mode":"team","active":true}`, `"success":true`},
	{"state_read", `{"mode":"team"}`, `"active":true`},
	{"state_list_active", `{}`, `["team"]`},
	{"state_get_status", `{}`, `"team":`},
	{"state_clear", `{"mode":"team"}`, `"cleared":true`},
	{"project_memory_write", `{"memory":{"build":"make"},"merge":true}`, `"success":true`},
	{"project_memory_add_note", `{"category":"test","content":"Prices are in cents"}`, `"noteCount":2`},
	{"project_memory_add_directive", `{"directive":"Round down"}`, `"directiveCount":1`},
	{"memory_forget", `{"id":"OLD"}`, `"success":true`},
	{"project_memory_read", `{}`, `"build":"make"`},
	{"notepad_write_priority", `{"content":"Ship it"}`, `"success":true`},
	{"notepad_write_working", `{"content":"Reading the cart"}`, `"success":true`},
	{"notepad_write_manual", `{"content":"Ask first"}`, `"success":true`},
	{"notepad_read", `{}`, `Ask first`},
	{"notepad_prune", `{}`, `"remaining":1`},
	{"notepad_stats", `{}`, `"entryCount":1`},
	{"memory_search", `{"query":"cent"}`, `Prices are in cents`},
	{"memory_briefing", `{}`, `Round down`},
	{"lsp_servers", `{}`, `gopls`},
	{"lsp_diagnostics", `{"file":"main.go"}`, `cannot use`},
	{"lsp_diagnostics_directory", `{"directory":"."}`, `main.go`},
	{"lsp_document_symbols", `{"file":"cart/cart.go"}`, `func Price`},
	{"lsp_workspace_symbols", `{"query":"Price"}`, `cart.go`},
	{"lsp_hover", `{"symbol":"Price"}`, `count int`},
	{"lsp_find_references", `{"symbol":"Price"}`, `main.go`},
	{"lsp_definition", `{"symbol":"Price"}`, `return count`},
	{"lsp_implementations", `{"symbol":"Priced"}`, `item.go`},
	{"lsp_callers", `{"symbol":"Price"}`, `main.go`},
	{"impact", `{"symbol":"Price"}`, `main.go`},
	{"lsp_rename", `{"symbol":"Price","newName":"Cost"}`, `+func Cost`},
	{"ast_grep_search", `{"pattern":"return $A","language":"go"}`, `return count`},
	{"ast_grep_replace", `{"pattern":"return $A","replacement":"return -$A","language":"go"}`, `return -count`},
	{"explore", `{"prompt":"Price","offline":true}`, `cart/cart.go`},
	{"trace_timeline", `{"filter":"modes"}`, `mode_start`},
	{"trace_summary", `{}`, `"team"`},
	{"trace_search", `{"query":"ahead"}`, `"total":`},
	{"omx_run_team_start", `{"teamName":"crew","agentTypes":["script"],"tasks":[{"subject":"Write","description":"new.txt"}]}`, `"jobId"`},
	{"omx_run_team_wait", `{"job_id":"crew"}`, `"status":"completed"`},
	{"omx_run_team_status", `{"job_id":"crew"}`, `"completed":1`},
	{"omx_run_team_send", `{"job_id":"crew","to_worker":"worker-1","body":"Thanks"}`, `"state"`},
	{"omx_run_team_api", `{"job_id":"crew","operation":"list-tasks"}`, `new.txt`},
	{"omx_run_team_integrate", `{"job_id":"crew"}`, `"integrated":true`},
	{"omx_run_team_cleanup", `{"job_id":"crew","grace_ms":0}`, `"status":"cleaned"`},
}

type toolCall struct {
	Server    string         `json:"server"`
	Command   []string       `json:"command"`
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
}

// prepareEveryTool gives env a project on which everyTool works, and returns those calls.
func prepareEveryTool(t *testing.T, env *testenv.Env) []toolCall {
	t.Helper()
	testenv.Tmux(env)
	withScriptAgent(env)
	writeGoShop(t, env)
	env.Write("cart/item.go", "package cart\n\ntype Priced interface{ Cents() int }\n\ntype Item int\n\nfunc (Item) Cents() int { panic(0) }\n")
	env.Run("git", "add", ".")
	env.Run("git", "commit", "-qm", "Start")
	old := regexp.MustCompile(`"id":"([^"]+)"`).FindStringSubmatch(env.Run("omx", "project-memory", "add-note", "test", "Old"))[1]

	listed := map[string]toolCall{}
	for _, server := range servers {
		client := mcptest.Start(t, env.Command(server.command[0], server.command[1:]...))
		for _, tool := range listTools(t, client) {
			listed[tool.Name] = toolCall{Server: server.name, Command: server.command, Tool: tool.Name}
		}
		client.Close()
	}
	var calls []toolCall
	for _, row := range everyTool {
		call := listed[row.tool]
		call.Arguments = jsontext.Value(strings.ReplaceAll(row.arguments, "OLD", old))
		calls = append(calls, call)
		delete(listed, row.tool)
	}
	if len(listed) > 0 {
		t.Fatalf("everyTool lacks %v", listed)
	}
	return calls
}

func wantEveryResult(t *testing.T, results []string) {
	t.Helper()
	if len(results) != len(everyTool) {
		t.Fatalf("got %d results, want %d: %q", len(results), len(everyTool), results)
	}
	for i, row := range everyTool {
		testenv.Want(t, results[i], row.want)
	}
}

func TestEveryToolWithTheTypeScriptSDK(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Link("node")
	input, err := jsondoc.Marshal(prepareEveryTool(t, env))
	if err != nil {
		t.Fatal(err)
	}
	script, _ := filepath.Abs("testdata/client.cjs")
	var stderr bytes.Buffer
	node := env.Command("node", script)
	node.Env = append(node.Env, "SDK_SEARCH="+os.Getenv("PATH"))
	node.Stdin, node.Stderr = bytes.NewReader(input), &stderr
	output, err := node.Output()
	if strings.Contains(stderr.String(), "MODULE_NOT_FOUND") && os.Getenv("CI") != "true" {
		t.Skip("the TypeScript SDK is not installed")
	}
	var results []string
	if err != nil || jsondoc.Unmarshal(output, &results) != nil {
		t.Fatalf("%v\n%s%s", err, &stderr, output)
	}
	wantEveryResult(t, results)
}

func TestEveryToolWithCodex(t *testing.T) {
	t.Parallel()
	mode := codextest.Direct
	steps := make(chan codextest.Step, len(everyTool)+1)
	model := codextest.NewModelFunc(t, func(codextest.Request) codextest.Step { return <-steps })
	env := installed(t, model)
	for _, call := range prepareEveryTool(t, env) {
		steps <- mode.Tool(call.Server, call.Tool, string(call.Arguments))
	}
	steps <- codextest.Say("done")
	codextest.Run(t, env, mode,
		"-c", `mcp_servers.omx_code_intel.default_tools_approval_mode="approve"`,
		"-c", `mcp_servers.omx_team_run.default_tools_approval_mode="approve"`)
	wantEveryResult(t, model.Outputs())
}
