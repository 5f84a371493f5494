package model

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/codex"
	"omx/shared/proc"
)

// ServerName is the name under which Codex knows a Tool's server.
const ServerName = "omx_tool"

// unwantedFeatures are switched off as settings, where one that Codex no longer knows only warns.
const unwantedFeatures = `shell_tool view_image goals multi_agent apps plugins hooks memories tool_suggest
	image_generation sleep_tool shell_snapshot unbounded_connection_retries`

// bareSettings leave the model nothing but our instructions and prompt.
const bareSettings = `model_reasoning_effort="low" web_search="disabled" agents.enabled=false notify=[]
	developer_instructions="" project_doc_max_bytes=0 project_root_markers=[]
	skills.include_instructions=false skills.bundled.enabled=false tools.experimental_request_user_input.enabled=false
	include_permissions_instructions=false include_environment_context=false
	include_collaboration_mode_instructions=false include_apps_instructions=false`

// execArgs returns the arguments of a `codex exec` that reads its prompt from
// stdin. It writes the files that they name into dir.
func (r Route) execArgs(ctx context.Context, dir, name string, request Request) ([]string, error) {
	settings := append(strings.Fields(bareSettings), "mcp_servers="+r.serverTable(request.Tool))
	for feature := range strings.FieldsSeq(unwantedFeatures) {
		settings = append(settings, "features."+feature+"=false")
	}
	files := map[string][]byte{"model_instructions_file": []byte(request.Instructions)}
	if catalog := r.bareCatalog(ctx, name); catalog != nil {
		files["model_catalog_json"] = catalog
	}
	for key, content := range files {
		path := filepath.Join(dir, key)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return nil, err
		}
		settings = append(settings, key+"="+quote(path))
	}

	args := []string{"exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", "--model=" + name}
	return slices.Concat(args, codex.OverrideFlags(settings...), []string{"-"}), nil
}

// serverTable returns a TOML table that switches the user's servers off and the
// tool's on. Codex merges it into their table, so each has to be named.
func (r Route) serverTable(tool *Tool) string {
	var entries []string
	for _, server := range r.servers {
		if server != ServerName || tool == nil {
			entries = append(entries, quote(server)+"={enabled=false}")
		}
	}
	if tool != nil {
		var args, env []string
		for _, arg := range tool.Server[1:] {
			args = append(args, quote(arg))
		}
		for _, name := range slices.Sorted(maps.Keys(tool.ServerEnv)) {
			env = append(env, quote(name)+"="+quote(tool.ServerEnv[name]))
		}
		entries = append(entries, fmt.Sprintf(
			`%s={command=%s,args=[%s],env={%s},enabled=true,required=true,default_tools_approval_mode="approve",omit_tools_from=["deferred","code_mode"]}`,
			ServerName, quote(tool.Server[0]), strings.Join(args, ","), strings.Join(env, ",")))
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// quote returns text as a TOML string, whose escapes include JSON's.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced
	return string(quoted)
}

// bareCatalog returns Codex's entry for a model, changed so that the model is
// offered neither scripts nor patches; no setting does that. It returns nil if
// Codex has no entry, and then offers neither anyway.
func (r Route) bareCatalog(ctx context.Context, name string) []byte {
	var catalog struct {
		Models []map[string]jsontext.Value `json:"models"`
	}
	output, err := proc.GroupCommand(ctx, r.program, "debug", "models", "--bundled").Output()
	if err != nil || json.Unmarshal(output, &catalog) != nil {
		return nil
	}
	catalog.Models = slices.DeleteFunc(catalog.Models, func(entry map[string]jsontext.Value) bool {
		return string(entry["slug"]) != quote(name)
	})
	if len(catalog.Models) == 0 {
		return nil
	}
	maps.Copy(catalog.Models[0], map[string]jsontext.Value{
		"tool_mode":                    []byte(`"direct"`),
		"apply_patch_tool_type":        []byte(`null`),
		"supports_search_tool":         []byte(`false`),
		"experimental_supported_tools": []byte(`[]`),
	})
	changed, _ := json.Marshal(catalog) // it has just been read as JSON
	return changed
}
