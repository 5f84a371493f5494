//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/mcptest"
	"omx/shared/testenv"
)

func (r *rig) serve(access map[string]string) *mcptest.Client {
	client := mcptest.Start(r.t, r.Command("omx-mcp-team"))
	if access != nil {
		client.Meta = testenv.SandboxMeta(r.Project, access)
	}
	return client
}

func (r *rig) argsOf(agent string) string {
	r.t.Helper()
	path := filepath.Join(r.Home, agent+".args")
	r.until("started "+agent, func() bool { _, err := os.Stat(path); return err == nil })
	return strings.ReplaceAll(r.Read(path), "\n", " ")
}

func TestWorkersGetNoMoreThanTheCallerHas(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	const start = "omx_run_team_start"
	job := order("codex", task{Script: "x"})
	testenv.Want(t, r.serve(map[string]string{}).Fail(start, job), "not_allowed", "cannot")
	testenv.Want(t, r.serve(map[string]string{r.Project: "write", r.Home + "/secret": "deny"}).Fail(start, job), "hides files")
	testenv.Want(t, r.serve(map[string]string{r.Project: "write", r.Home + "/.local": "write"}).Fail(start, job), "XDG_STATE_HOME")
	client := r.serve(map[string]string{r.Project: "write"})
	testenv.Want(t, client.Fail(start, order("claude", task{Script: "x"})), "outside this session's sandbox", "allow_unsandboxed_workers")
	testenv.Want(t, client.Fail(start, order("codex", task{Script: "x", Check: "rm -rf build"})), "not_allowed")
	r.Run("git", "init", "-q", "nested")
	testenv.Want(t, client.Fail(start, strings.Replace(job, "{", `{"cwd":"nested",`, 1)), "only in its own repository")
	elsewhere := filepath.Join(r.Home, "tmp")
	testenv.Want(t, r.serve(map[string]string{r.Project: "write", elsewhere: "write"}).
		Fail(start, strings.Replace(job, "{", fmt.Sprintf(`{"cwd":%q,`, elsewhere), 1)), "own repository or folder")

	r.started(client.Call(start, job))
	client.Close() // the job outlives its server
	testenv.Want(t, r.argsOf("codex"), "--no-daemon --sandbox workspace-write --add-dir "+r.job().Outbox("worker-1")+" --add-dir "+r.job().Cache("workers")+" -c",
		"network_access=false", "writable_roots=[]", "exclude_slash_tmp=true", "You are worker-1", "!bypass", "!trust")
	message := fmt.Sprintf(`{"job_id":%q,"to_worker":"all","body":"x"}`, r.id)
	testenv.Want(t, r.serve(map[string]string{}).Fail("omx_run_team_send", message), "cannot direct")
}

func TestOtherAgentsNeedAnOptInAndGetNoBypass(t *testing.T) {
	t.Parallel()
	r := newRig(t, "allow_unsandboxed_workers = true")
	r.started(r.serve(map[string]string{r.Project: "write"}).Call("omx_run_team_start", order("claude gemini", task{Script: "x"})))
	for agent, flags := range map[string]string{
		"claude": "--add-dir " + r.job().Outbox("worker-1") + " -- You are",
		"gemini": "--include-directories " + r.job().Outbox("worker-2") + " --prompt-interactive You are",
	} {
		if args := r.argsOf(agent); !strings.HasPrefix(args, flags) {
			t.Errorf("%s got %s", agent, args)
		}
	}
}

func TestAWorkerSpeaksOnlyForItself(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("dawdles claude", task{Script: "true"})
	r.untilIdle()
	box := r.job().Outbox("worker-2")
	for i, c := range [][2]string{
		{`{"v":1,"operation":"send-message","input":{"from_worker":"worker-1","to_worker":"leader-fixed","body":"x"}}`, "cannot act as"},
		{`{"v":1,"operation":"transition-task-status","input":{"task_id":"1","to":"completed","claim_token":"claim-1-1"}}`, "claim_conflict"},
		{`{"v":1,"operation":"create-task","input":{"subject":"x","description":"x","check":"id"}}`, "only the leader"},
		{`{"v":1,"operation":"cleanup","input":{}}`, "only the leader"},
		{`{"v":2}`, "version 2"},
		{`{bad`, "invalid_input"},
		{strings.Repeat(" ", 2<<20), "too_large"},
	} {
		r.until("started worker-2", func() bool { return r.pane("worker-2").ID != "" })
		name := filepath.Join(box, fmt.Sprint(i))
		r.Write(name, c[0])
		if err := os.Rename(name, name+".request"); err != nil {
			t.Fatal(err)
		}
		r.until("answered", func() bool { _, err := os.Stat(name + ".reply"); return err == nil })
		testenv.Want(t, r.Read(name+".reply"), c[1])
	}
	testenv.Want(t, r.team("status", r.id), `"total":1`, `"in_progress":1`)
}

func TestACodexThatDropsOverridesStartsNoWorker(t *testing.T) {
	t.Parallel()
	real := testenv.Require(t, "codex")
	for habit, c := range map[string]struct{ script, want string }{
		"applies them": {"", `"status":"completed"`},
		"ignores them": {`for word; do shift; if [ "$word" = -c ] && [ -z "$rest" ]; then skip=1; elif [ -n "$skip" ]; then skip=; ` +
			`else set -- "$@" "$word"; fi; [ "$word" != -- ] || rest=1; done`, "does not apply the settings"},
		"renamed a key": {`for word; do shift; set -- "$@" "$(printf %s "$word" | sed s/network_access=/former_name=/)"; done`, "sandbox could not be confirmed"},
		"refuses them":  {`echo "unexpected argument '-c'"; exit 2`, "unexpected argument"},
	} {
		t.Run(habit, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "max_restarts = 0")
			r.Link("node")
			shared, private := filepath.Join(r.Home, "shared"), filepath.Join(r.Home, "private")
			r.Run("mkdir", shared, private)
			r.Write(filepath.Join(r.CodexHome, "config.toml"),
				fmt.Sprintf("sandbox_mode = 'workspace-write'\n[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = [%q]\n", private))
			r.Write(filepath.Join(r.Bin, "codex"), fmt.Sprintf("#!/bin/sh\nif [ \"$1\" != sandbox ]; then exec %s stand-in plain; fi\n%s\nexec %s \"$@\"\n",
				must(os.Executable()), c.script, real))
			const confined = `touch ~/shared/x && mktemp && mkdir -p "$GOCACHE" && test ! -w ~/private && test -n "$CODEX_SANDBOX_NETWORK_DISABLED"`
			client := r.serve(map[string]string{r.Project: "write", shared: "write"})
			r.started(client.Call("omx_run_team_start", order("codex", task{Script: "true", Check: confined})))
			testenv.Want(t, r.wait(), c.want)
			if started := r.diary() != ""; started != (c.script == "") {
				t.Errorf("the worker's diary is %q", r.diary())
			}
		})
	}
}
