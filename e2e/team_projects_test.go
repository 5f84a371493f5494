//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"omx/shared/codextest"
	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

var allProjects = flag.Bool("team.projects", false, "run a team of real Codex workers on a Go and a Node project too")

// teamHome is installed, with the project and the hooks trusted, and a tmux server of its own.
func teamHome(t *testing.T, respond func(codextest.Request) codextest.Step) *testenv.Env {
	env := installed(t, codextest.NewModelFunc(t, respond))
	testenv.Tmux(env)
	config := filepath.Join(env.CodexHome, "config.toml")
	env.Write(config, fmt.Sprintf("%s\n[projects.%q]\ntrust_level = \"trusted\"\n", env.Read(config), env.Project))
	trustHooks(t, env)
	return env
}

func apiOf(request codextest.Request) string {
	if found := regexp.MustCompile(`API below\): (\S+ api)`).FindStringSubmatch(request.Body); found != nil {
		return found[1]
	}
	return ""
}

// diligentWorker follows its briefing. A task's description is the shell command that does it, and
// it runs the team's check before it reports. It settles a conflict by keeping both sides.
func diligentWorker(request codextest.Request) codextest.Step {
	const mode = codextest.Direct
	api, outputs := apiOf(request), request.Outputs()
	type answer struct {
		Operation string `json:"operation"`
		Data      struct {
			Error     string   `json:"error"`
			Conflicts []string `json:"conflicts"`
			Token     string   `json:"claimToken"`
			Task      struct {
				ID          string   `json:"id"`
				Description string   `json:"description"`
				Checks      []string `json:"team_checks"`
			} `json:"task"`
		} `json:"data"`
	}
	var last, assigned answer
	for _, output := range outputs {
		last = answer{}
		_ = jsondoc.Unmarshal([]byte(regexp.MustCompile(`\{"schema_version".*`).FindString(output)), &last)
		if last.Operation == "next-task" {
			assigned = last
		}
	}
	task := assigned.Data.Task
	report := func(script string) codextest.Step {
		call := fmt.Sprintf(`%s transition-task-status --input "{\"task_id\":\"%s\",\"claim_token\":\"%s\",\"to\":\"$to\"}"`, api, task.ID, assigned.Data.Token)
		return mode.Shell(fmt.Sprintf("to=failed; %s && %s && to=completed; %s", script, strings.Join(task.Checks, " && "), call))
	}
	noticed := strings.LastIndex(request.Body, "Team notice") > strings.LastIndex(request.Body, "function_call_output")
	switch {
	case len(outputs) > 0 && strings.Contains(outputs[len(outputs)-1], "Process running with"):
		return mode.Poll(request)
	case last.Data.Error == "merge_conflict":
		return report(`sed -i.bak '/^[<=>]\{7\}/d' ` + last.Data.Conflicts[0] + " && rm *.bak")
	case last.Operation != "next-task" || noticed:
		return mode.Shell(api + " next-task")
	case task.ID == "":
		return codextest.Say("Nothing to do.")
	}
	return report(task.Description)
}

type sampleProject struct {
	files   map[string]string
	prepare string // installs the dependencies
	check   string
	feature string // adds the code and the test of the feature NAME
}

func sampleProjects() map[string]sampleProject {
	return map[string]sampleProject{
		"python": {
			files: map[string]string{".gitignore": ".venv/\n__pycache__/\n", "src/shop/__init__.py": "", "tests/__init__.py": ""},
			prepare: `python3 -m venv --without-pip .venv; site=$(echo .venv/lib/python*/site-packages); echo $PWD/src >$site/shop.pth
				echo 'CENTS = 100' >$site/money.py`,
			check: ".venv/bin/python -m unittest",
			feature: `echo 'from money import CENTS' >src/shop/NAME.py && printf 'import unittest\nfrom shop import NAME\n` +
				`class T(unittest.TestCase):\n    def test(self): self.assertEqual(NAME.CENTS, 100)\n' >tests/test_NAME.py`,
		},
		"node": {
			files: map[string]string{
				".gitignore": "node_modules/\n", "package.json": `{"workspaces":["packages/*"],"scripts":{"test":"node --test"}}`,
				"packages/shop/package.json": `{"name":"shop"}`,
			},
			prepare: `mkdir -p node_modules/money; echo 'exports.cents = 100' >node_modules/money/index.js; ln -s ../packages/shop node_modules/shop`,
			check:   "npm test",
			feature: `echo 'module.exports = require("money")' >packages/shop/NAME.js && ` +
				`echo 'require("node:test")("NAME", () => require("assert").equal(require("shop/NAME").cents, 100))' >NAME.test.js`,
		},
		"go": {
			files:   map[string]string{"go.mod": "module shop\n\ngo 1.21\n"},
			prepare: "true",
			check:   "go test ./...",
			feature: `mkdir -p NAME && printf 'package NAME\nimport "testing"\nfunc TestIt(t *testing.T) { t.TempDir() }\n' >NAME/NAME_test.go`,
		},
	}
}

func TestCodexWorkersFinishAJobWithAConflict(t *testing.T) {
	t.Parallel()
	for name, project := range sampleProjects() {
		t.Run(name, func(t *testing.T) {
			if name != "python" && !*allProjects {
				t.Skip("pass -team.projects")
			}
			env := teamHome(t, diligentWorker)
			env.Link(map[string]string{"python": "python3", "node": "npm", "go": "go"}[name])
			env.Vars = append(env.Vars, "GOPROXY=off", "GOTOOLCHAIN=local", "npm_config_update_notifier=false")
			for path, content := range project.files {
				env.Write(path, content)
			}
			env.Write("CHANGELOG.md", "# Changes\n")
			env.Run("sh", "-ec", "git add .; git commit -qm Start; "+project.prepare)
			does := func(feature string) string {
				return strings.ReplaceAll(project.feature, "NAME", feature) + " && echo '- " + feature + "' >>CHANGELOG.md"
			}
			// Each of the first two waits until both have been claimed, so both start from the same commit.
			const meet = `until omx team api get-summary | grep -Eq '"pending":0'; do sleep 0.5; done && `
			tasks, _ := jsondoc.Marshal([]map[string]any{
				{"subject": "Cart", "description": meet + does("cart")},
				{"subject": "Tax", "description": meet + does("tax")},
				{"subject": "Total", "description": does("total"), "blocked_by": []string{"1", "2"}},
			})
			env.Run("omx", "team", "start", "shop", "--workers", "2", "--tasks", string(tasks), "--check", project.check)
			testenv.Want(t, env.Run("omx", "team", "wait", "shop", "--timeout-ms", "900000"), `"status":"completed","elapsed`, `"tokens":`, "!leftOut")
			testenv.Want(t, env.Run("omx", "team", "api", "read-events", "--input", `{"team_name":"shop"}`), "merge_conflict", "!check_failed")
			testenv.Want(t, env.Run("omx", "team", "integrate", "shop"), `"integrated":true`, `"checked":true`)
			testenv.Want(t, env.Run("omx", "team", "cleanup", "shop", "--grace-ms", "0"), "!kept")
			testenv.Want(t, env.Read("CHANGELOG.md"), "- cart\n", "- tax\n", "- total\n", "!<<<")
		})
	}
}

func TestStatusSaysWhatStopsACodexWorker(t *testing.T) {
	t.Parallel()
	const mode = codextest.CodeMode
	env := teamHome(t, func(request codextest.Request) codextest.Step {
		switch request.Number {
		case 0:
			return mode.Shell(apiOf(request) + " next-task")
		case 1:
			return codextest.Refuse(429, fmt.Sprintf(`{"error":{"type":"usage_limit_reached","plan_type":"plus","resets_at":%d}}`, time.Now().Unix()))
		case 2:
			return codextest.Refuse(400, `{"error":{"message":"no such model"}}`)
		case 3:
			return codextest.Say("I have read the code.\n\nShould totals round up?")
		}
		return codextest.Function("", "exec_command", `{"cmd":"npm install left-pad","sandbox_permissions":"require_escalated","justification":"It needs the network."}`)
	})
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	env.Run("omx", "team", "start", "shop", "--task", "x")
	shows := func(text string) (status string) {
		t.Helper()
		for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(status, text); time.Sleep(300 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the status never showed %q: %s", text, status)
			}
			status = env.Run("omx", "team", "status", "shop")
		}
		return status
	}
	testenv.Want(t, shows("worker-1 has hit the usage limit, which resets at 20"), `"task":"1"`, `"tokens":`, "api next-task")
	shows("worker-1 got an error from its model") // so it went on by itself
	env.Run("omx", "team", "send", "shop", "worker-1", "Go on.")
	shows("worker-1 asks: Should totals round up?")
	env.Run("omx", "team", "send", "shop", "worker-1", "Yes.")
	shows("worker-1 waits for a person: Would you like to run the following command? $ npm install left-pad")
	testenv.Want(t, env.Run("omx", "team", "api", "read-task", "--input", `{"team_name":"shop","task_id":"1"}`), "!lost_claims")
	env.Run("omx", "team", "cleanup", "shop", "--grace-ms", "0")
}
