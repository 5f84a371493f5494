package bench

func suites() []suite {
	const (
		file = `"file":"{dir}/list/list.go"`
		at   = `{` + file + `,"line":48,"character":6}` // the type List
		crew = `{"job_id":"crew"`
		grep = `"pattern":"errors.New($A)","language":"go"`
		team = `{"team_name":"crew"`

		storeLog = "sparkshell --json -- cat banner log"
		addGoal  = "goal add --json --check true --title {n}"
	)
	return []suite{
		{
			name: "omx", unit: "entries", sizes: [3]int{10, 1000, 10_000}, prepare: setUpCodex,
			operations: []operation{
				{command: "uninstall", after: "setup"},
				{command: "setup", before: "uninstall"},
				{command: "setup --dry-run"},
				{command: "doctor", fails: true}, // the hooks are untrusted
				{command: "status"},
				{command: "which"},
				{command: "completion bash"},
				{command: "hook pre-tool-use", stdin: "test.json"},
				{command: "hook pre-model-request", stdin: "start.json"},
				{command: "hook update-goal", stdin: "start.json"},
				{command: "hook subagent-start", stdin: "start.json"},
				{command: "hook session-start", stdin: "start.json"},
				{command: "hook stop", stdin: "start.json"},
			},
		},
		{
			name: "sparkshell", binary: "omx-sparkshell", unit: "lines", sizes: [3]int{10, 100_000, 1_000_000}, prepare: writeTestLog,
			operations: []operation{
				{command: "sparkshell -- run-tests", fails: true},
				{command: "sparkshell --json -- run-tests", fails: true},
				{command: "sparkshell -- cat log"},
				{command: "sparkshell --stats"},
				{command: "sparkshell --shell run-tests", fails: true},
				{command: "sparkshell --stdin", stdin: "log"},
				{command: "sparkshell --tmux-pane %0"},
				{command: "sparkshell --show {id}", before: storeLog},
				{command: "sparkshell --show {id} --grep FAIL", before: storeLog},
			},
		},
		{
			name: "state", binary: "omx-mcp-state", peerServer: "state-server.js", unit: "fields", sizes: [3]int{5, 1000, 10_000}, prepare: writeState,
			operations: []operation{
				{tool: "state_read", command: "state read", input: `{"mode":"team"}`, peer: true},
				{tool: "state_list_active", command: "state list-active", input: `{}`, peer: true},
				{tool: "state_get_status", command: "state get-status", input: `{}`, peer: true},
				{tool: "state_write", command: "state write", input: `{"mode":"team","iteration":{n}}`},
				{command: "state history"},
				{command: "state brief"},
				{tool: "state_clear", command: "state clear", input: `{"mode":"team","session_id":"s{n}"}`},
			},
		},
		{
			name: "memory", binary: "omx-mcp-memory", peerServer: "memory-server.js", unit: "notes", sizes: [3]int{10, 1000, 10_000}, prepare: writeMemory,
			operations: []operation{
				{tool: "project_memory_read", command: "project-memory read", input: `{}`, peer: true},
				{tool: "project_memory_add_note", command: "project-memory add-note", input: `{"category":"test","content":"note {n}"}`, peer: true},
				{tool: "project_memory_add_directive", command: "project-memory add-directive", input: `{"directive":"rule {n}"}`, peer: true},
				{tool: "project_memory_write", command: "project-memory write", input: `{"memory":{"build":"make {n}"},"merge":true}`, peer: true},
				{tool: "notepad_read", command: "notepad read", input: `{}`, peer: true},
				{tool: "notepad_write_priority", command: "notepad write-priority", input: `{"content":"first {n}"}`, peer: true},
				{tool: "notepad_write_working", command: "notepad write-working", input: `{"content":"step {n}"}`, peer: true},
				{tool: "notepad_write_manual", command: "notepad write-manual", input: `{"content":"keep {n}"}`, peer: true},
				{tool: "notepad_prune", command: "notepad prune", input: `{}`, peer: true},
				{tool: "notepad_stats", command: "notepad stats", input: `{}`, peer: true},
				{tool: "memory_search", command: "project-memory search", input: `{"query":"webhook retries"}`},
				{tool: "memory_briefing", command: "project-memory briefing", input: `{}`},
				{tool: "memory_forget", command: "project-memory forget", input: `{"id":"{id}"}`, before: "project-memory add-note test old-{n}"},
				{command: "project-memory history"},
				{command: "project-memory restore {id}", before: "project-memory add-note test lost-{n}; project-memory forget {id}"},
				{command: "project-memory purge secret-{n}-x", before: "project-memory add-note test secret-{n}-x"},
			},
		},
		{
			name: "runtime", binary: "omx-runtime", unit: "events", sizes: [3]int{100, 10_000, 100_000}, prepare: writeRuntime,
			operations: []operation{
				{command: `runtime exec {"command":"QueueDispatch","request_id":"r{n}","target":"w"} --state-dir=.omx/state`},
				{command: "runtime snapshot --state-dir=.omx/state"},
				{command: "runtime log --state-dir=.omx/state"},
				{command: "runtime verify --state-dir=.omx/state"},
				{command: "goal status"},
				{command: "goal verify"},
				{command: "goal verify --rerun --yes"},
				{command: "goal add --check=true --title={n}"},
				{command: "goal complete {id}", before: addGoal},
				{command: "goal log"},
				{command: "goal start {id}", before: addGoal},
				{command: "goal amend {id} --reason=x --check=false", before: addGoal},
				{command: "goal block {id} --reason=x", before: addGoal + "; goal start {id}"},
				{command: "goal fail {id} --reason=x", before: addGoal + "; goal start {id}"},
				{command: "goal abandon {id} --reason=x", before: addGoal},
				{command: "runtime brief"},
				{command: "runtime glance"},
				{command: "runtime init --state-dir=.omx/state"},
				{command: "runtime schema"},
			},
		},
		{
			name: "code-intel", binary: "omx-mcp-codeintel", peerServer: "code-intel-server.js", unit: "1000 lines", sizes: [3]int{1, 86, 860}, prepare: copySource,
			operations: []operation{
				{tool: "lsp_workspace_symbols", command: "code-intel find", input: `{"query":"MoveToFront",` + file + `}`, peer: true},
				{tool: "lsp_document_symbols", command: "code-intel symbols", input: `{` + file + `}`, peer: true},
				{tool: "lsp_hover", command: "code-intel hover", input: at, peer: true},
				{tool: "lsp_find_references", command: "code-intel references", input: at, peer: true},
				{tool: "lsp_definition", command: "code-intel definition", input: at},
				{tool: "lsp_implementations", command: "code-intel implementations", input: at},
				{tool: "lsp_callers", command: "code-intel callers", input: `{` + file + `,"symbol":"List.Init"}`},
				{tool: "lsp_rename", command: "code-intel rename", input: `{` + file + `,"symbol":"List.lazyInit","newName":"prepare"}`},
				{tool: "lsp_diagnostics", command: "code-intel diagnostics", input: `{` + file + `}`},
				{tool: "lsp_diagnostics_directory", command: "code-intel diagnostics-directory", input: `{"directory":"{dir}/list"}`},
				{tool: "lsp_servers", command: "code-intel servers", input: `{}`},
				{tool: "ast_grep_search", command: "code-intel search", input: `{` + grep + `}`, peer: true},
				{tool: "ast_grep_replace", command: "code-intel replace", input: `{` + grep + `,"replacement":"fmt.Errorf($A)"}`, peer: true},
			},
		},
		{
			name: "explore", binary: "omx-explore", serverArgs: []string{"--mcp"}, unit: "1000 lines", sizes: [3]int{1, 86, 860}, prepare: copySource,
			operations: []operation{
				{tool: "explore", input: `{"prompt":"where is an element moved to the front"}`},
				{command: "explore --backend local --prompt moveElementToFront"},
				{command: "explore --classify moveElementToFront"},
				{command: "explore --run ls"},
			},
		},
		{
			name: "trace", binary: "omx-mcp-trace", peerServer: "trace-server.js", unit: "turns", sizes: [3]int{20, 20_000, 200_000}, prepare: writeTurns,
			operations: []operation{
				{tool: "trace_summary", command: "trace summary", input: `{}`, peer: true},
				{tool: "trace_timeline", command: "trace timeline", input: `{"last":1000}`, peer: true},
				{tool: "trace_search", command: "trace search", input: `{"query":"webhook refund ledger"}`},
				{command: "trace report -o report.html"},
			},
		},
		{
			name: "team", binary: "omx-mcp-team", unit: "tasks", sizes: [3]int{3, 50, 500}, prepare: startTeam,
			operations: []operation{
				{tool: "omx_run_team_status", command: "team status", input: crew + `}`},
				{tool: "omx_run_team_wait", command: "team wait", input: crew + `,"wake_on":"event","after_event_id":"0"}`},
				{tool: "omx_run_team_api", input: crew + `,"operation":"list-tasks"}`},
				{command: "team list"},
				{command: "team brief"},
				{command: "team api list-tasks", input: team + `}`},
				{command: "team api get-summary", input: team + `}`},
				{command: "team api read-events", input: team + `}`},
				{command: "team api mailbox-list", input: team + `,"worker":"worker-1"}`},
				{command: "team api update-task", input: team + `,"task_id":"3","subject":"{n}"}`},
				{command: "team api create-task", input: team + `,"subject":"More","description":"{n}"}`},
				{tool: "omx_run_team_send", command: "team send", input: crew + `,"to_worker":"worker-1","body":"{n}"}`},
				{tool: "omx_run_team_integrate", command: "team integrate", input: crew + `}`},
				{
					tool: "omx_run_team_start", command: "team start", after: "team cleanup t{n} --grace-ms 0",
					input: `{"teamName":"t{n}","agentTypes":["idle"],"tasks":[{"subject":"One","description":"x"}]}`,
				},
				{
					tool: "omx_run_team_cleanup", command: "team cleanup", input: `{"job_id":"t{n}","grace_ms":0}`,
					before: "team start t{n} --agent idle --task x; team wait t{n} --wake-on event --after-event-id 0",
				},
			},
		},
	}
}
