package e2e

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"omx/shared/jsondoc"
	"omx/shared/mcptest"
	"omx/shared/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/tools.md")

// servers lists each MCP server: its name in Codex, its page, and its command.
var servers = []struct {
	name, page string
	command    []string
}{
	{"omx_state", "state.md", []string{"omx-mcp-state"}},
	{"omx_memory", "memory.md", []string{"omx-mcp-memory"}},
	{"omx_code_intel", "code-intel.md", []string{"omx-mcp-codeintel"}},
	{"omx_explore", "explore.md", []string{"omx-explore", "--mcp"}},
	{"omx_trace", "trace.md", []string{"omx-mcp-trace"}},
	{"omx_team_run", "team.md", []string{"omx-mcp-team"}},
}

type schema struct {
	Type        string         `json:"type"`
	Description string         `json:"description"`
	Enum        []string       `json:"enum"`
	Items       *schema        `json:"items"`
	Properties  jsondoc.Object `json:"properties"`
	Required    []string       `json:"required"`
}

type toolDeclaration struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	InputSchema schema `json:"inputSchema"`
	Annotations struct {
		ReadOnly    bool `json:"readOnlyHint"`
		Destructive bool `json:"destructiveHint"`
	} `json:"annotations"`
}

func listTools(t *testing.T, server *mcptest.Client) []toolDeclaration {
	t.Helper()
	var list struct {
		Tools []toolDeclaration `json:"tools"`
	}
	raw, err := server.Request("tools/list", `{}`)
	if err == nil {
		err = jsondoc.Unmarshal(raw, &list)
	}
	if err != nil {
		t.Fatal(err)
	}
	return list.Tools
}

const referenceIntro = `# Tools

` + "`make docs`" + ` generates this page from the servers' own declarations. Required parameters are in bold. A tool that
takes ` + "`workingDirectory`" + ` uses [the session's project](servers.md#the-project) without it.
`

func TestToolReference(t *testing.T) {
	env := testenv.New(t, binDir)
	var page strings.Builder
	page.WriteString(referenceIntro)
	for _, server := range servers {
		fmt.Fprintf(&page, "\n## [%s](%s)\n", server.name, server.page)
		for _, tool := range listTools(t, mcptest.Start(t, env.Command(server.command[0], server.command[1:]...))) {
			effect := "Writes, without asking."
			if tool.Annotations.ReadOnly {
				effect = "Read-only."
			} else if tool.Annotations.Destructive {
				effect = "Codex asks first."
			}
			fmt.Fprintf(&page, "\n### `%s`\n\n%s *%s*\n", tool.Name, tool.Description, effect)
			if rows := parameterRows(t, "", tool.InputSchema); rows != "" {
				page.WriteString("\n| Parameter | Type | |\n|---|---|---|\n" + rows)
			}
		}
	}
	const path = "../docs/tools.md"
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(path); strings.ReplaceAll(string(stored), "\r\n", "\n") != page.String() {
		t.Errorf("%s is stale; run make docs (%v)", path, err)
	}
}

// parameterRows lists an object's properties in their declared order, each list
// of objects followed by its items' properties.
func parameterRows(t *testing.T, prefix string, object schema) (rows string) {
	t.Helper()
	for name, value := range object.Properties.All() {
		var property schema
		if err := jsondoc.Unmarshal(value, &property); err != nil {
			t.Fatal(err)
		}
		label, kind := "`"+prefix+name+"`", property.Type
		if slices.Contains(object.Required, name) {
			label = "**" + label + "**"
		}
		if property.Enum != nil {
			kind = "`" + strings.Join(property.Enum, "`, `") + "`"
		}
		var nested string
		if property.Items != nil {
			kind, nested = "list of "+property.Items.Type+"s", parameterRows(t, prefix+name+"[].", *property.Items)
		}
		rows += fmt.Sprintf("| %s | %s | %s |\n%s", label, kind, strings.ReplaceAll(property.Description, "|", `\|`), nested)
	}
	return rows
}
