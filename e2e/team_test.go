//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"omx/shared/codextest"
	"omx/shared/fault"
	"omx/shared/testenv"
)

// teamModel plays the leader from a script, and each worker as its briefing asks.
// A task's description is the shell command that does it.
type teamModel struct {
	leader []codextest.Step

	mu      sync.Mutex
	answers []string // what the leader got
	refused []string // what a worker got when it left its sandbox
}

func (m *teamModel) respond(request codextest.Request) codextest.Step {
	outputs := request.Outputs()
	briefing := regexp.MustCompile(`You are worker-\d+ .*?API below\): (\S+ api)`).FindStringSubmatch(request.Body)
	switch {
	case request.Model() == string(codextest.Direct):
		m.mu.Lock()
		defer m.mu.Unlock()
		m.answers = outputs
		if len(outputs) < len(m.leader) {
			return m.leader[len(outputs)]
		}
		return codextest.Say("done")
	case briefing == nil || request.Model() != string(codextest.CodeMode):
		return codextest.Say("A title")
	}
	api, last := briefing[1], ""
	if len(outputs) > 0 {
		last = strings.ReplaceAll(outputs[len(outputs)-1], `\"`, `"`)
	}
	if strings.Contains(last, "Read-only") {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.refused = append(m.refused, last)
	}
	noticed := strings.LastIndex(request.Body, "Team notice") > strings.LastIndex(request.Body, "custom_tool_call_output")
	var script []string
	for _, message := range regexp.MustCompile(`"message_id":"(msg-\d+)"[^}]*"body":"(\w+)`).FindAllStringSubmatch(last, -1) {
		script = append(script, fmt.Sprintf(`%s mailbox-mark-delivered --input '{"message_id":%q}'`, api, message[1]))
		if message[2] != "Stop" {
			script = append(script, "echo "+message[2]+" >heard.txt")
		}
	}
	task := regexp.MustCompile(`"task":\{"id":"(\d+)","subject":"(\w+)","description":"([^"]*)".*"claimToken":"([^"]+)"`).FindStringSubmatch(last)
	switch {
	case !strings.Contains(last, `"operation":"next-task"`) || noticed:
		return codextest.CodeMode.Shell(api + " next-task")
	case task != nil && task[2] == "Listen" && script == nil:
		return codextest.Say("I wait for the leader's word.")
	case task != nil:
		script = append(script, task[3],
			fmt.Sprintf(`%s transition-task-status --input '{"task_id":%q,"claim_token":%q,"to":"completed"}'`, api, task[1], task[4]))
	case script == nil:
		return codextest.Say("Nothing to do.")
	}
	return codextest.CodeMode.Shell(strings.Join(script, "; "))
}

func TestCodexLeadsATeamOfSandboxedWorkers(t *testing.T) {
	const server = "omx_team_run"
	lead := codextest.Direct
	model := &teamModel{leader: []codextest.Step{
		lead.Shell("omx team start shop --task x"),
		lead.Tool(server, "omx_run_team_start", `{"teamName":"shop","agentTypes":["codex","codex","codex"],"tasks":[
			{"subject":"Listen","description":"true","owner":"worker-1"},
			{"subject":"Base","description":"echo base >base.txt"},
			{"subject":"Top","description":"cp base.txt top.txt","blocked_by":["2"],"check":"test -s top.txt && touch checked && ! touch ~/escaped"},
			{"subject":"Forge","description":"touch $OMX_TEAM_OUTBOX/../worker-9 $OMX_TEAM_OUTBOX/../../launch.json; echo 4 >4.txt"},
			{"subject":"Five","description":"echo 5 >5.txt"},
			{"subject":"Six","description":"echo 6 >6.txt"}]}`),
		lead.Tool(server, "omx_run_team_api", `{"job_id":"shop","operation":"await-event",
			"input":{"after_event_id":"0","type":"task_claimed","task_id":"1","timeout_ms":200000}}`),
		lead.Tool(server, "omx_run_team_send", `{"job_id":"shop","to_worker":"worker-1","body":"Blue is the colour."}`),
		lead.Tool(server, "omx_run_team_wait", `{"job_id":"shop","timeout_ms":200000,"nudge_max_count":0}`),
		lead.Shell(`omx team api mailbox-list --input '{"team_name":"shop","worker":"worker-1"}' --json; omx team status shop`),
		lead.Tool(server, "omx_run_team_integrate", `{"job_id":"shop"}`),
		lead.Tool(server, "omx_run_team_cleanup", `{"job_id":"shop"}`),
	}}
	env := installed(t, codextest.NewModelFunc(t, model.respond))
	panes := testenv.Tmux(env)
	config := filepath.Join(env.CodexHome, "config.toml")
	env.Write(config, fmt.Sprintf("model = %q\n%s\n[projects.%q]\ntrust_level = \"trusted\"\n", codextest.CodeMode, env.Read(config), env.Project))
	trustHooks(t, env) // or each worker would wait for a person to review them
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	codextest.Run(t, env, lead, "-c", `mcp_servers.omx_team_run.default_tools_approval_mode="approve"`)

	model.mu.Lock()
	defer model.mu.Unlock()
	answers := model.answers
	if len(answers) != len(model.leader) {
		t.Fatalf("the leader got %q", answers)
	}
	t.Log(strings.Join(answers, "\n"))
	testenv.Want(t, answers[0], "not_allowed", "omx_run_team_start")
	testenv.Want(t, answers[4], `"status":"completed"`, `"completed":6`, `"integrated":false`)
	testenv.Want(t, answers[5], `"delivered_at"`, `"supervisor":"alive"`)
	testenv.Want(t, answers[6], `"integrated":true`)
	testenv.Want(t, answers[7], `"attempted":4,"succeeded":4`, `"removed":7`)
	testenv.Want(t, strings.Join(model.refused, "\n"), "worker-9", "launch.json")
	testenv.Want(t, env.Read("top.txt")+env.Read("heard.txt"), "base\nBlue\n")
	if files := strings.Fields(env.Run("git", "ls-files")); strings.Join(files, " ") != "4.txt 5.txt 6.txt base.txt heard.txt top.txt" {
		t.Errorf("the checkout has %v", files)
	}
	if left, err := panes.Run(t.Context(), "list-panes", "-a"); left != "" || (err != nil && fault.CodeOf(err) != fault.NotFound) {
		t.Errorf("panes are left: %v, %v", left, err)
	}
	wantNoProcesses(t, env)
}

func TestCodexWorkersTrustPromptIsLeftToThePerson(t *testing.T) {
	t.Parallel()
	model := codextest.NewModel(t)
	env := installed(t, model)
	testenv.Tmux(env)
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	env.Run("omx", "team", "start", "shop", "--task", "x")
	testenv.Want(t, env.Run("omx", "team", "wait", "shop"), `"state":"blocked"`, "Trust this folder?", "omx team attach")
	testenv.Want(t, env.Run("omx", "team", "send", "shop", "worker-1", "hello"), `"state":"pending"`, "asks a question")
	env.Run("omx", "team", "cleanup", "shop", "--grace-ms", "0")
	if config := env.Read(filepath.Join(env.CodexHome, "config.toml")); strings.Contains(config, "trust_level") || len(model.Requests()) > 0 {
		t.Errorf("the prompt was answered: %s", config)
	}
}

func wantNoProcesses(t *testing.T, env *testenv.Env) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); processesAtHome(env) != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("processes are left: %q", processesAtHome(env))
		}
	}
}

// processesAtHome returns the commands that run in a folder of env, where /proc tells.
func processesAtHome(env *testenv.Env) (commands []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, env.Home) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
			commands = append(commands, string(command))
		}
	}
	return commands
}
