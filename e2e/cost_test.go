package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

const noisyMake = `#!/bin/sh
i=0
while [ $i -lt 900 ]; do echo "compiling unit $i of the project"; i=$((i+1)); done
`

type savingsItem struct {
	Count  int `json:"count"`
	Tokens int `json:"tokens"`
}

type savingsAccount struct {
	Requests int         `json:"requests"`
	Digests  savingsItem `json:"digests"`
	Setup    savingsItem `json:"setup"`
}

// The same session runs before and after setup. The replay of the first must come out
// as the second is measured, and both as the requests really shrank.
func TestTheReplayForetellsTheRealSaving(t *testing.T) {
	codextest.InBothModes(t, compareReplayAndSaving)
}

func compareReplayAndSaving(t *testing.T, mode codextest.Mode) {
	const bytesPerToken = 3.7
	model := codextest.NewModel(t, mode.Shell("make test"), codextest.Say("done"), mode.Shell("make test"))
	env := testenv.New(t, binDir)
	codextest.Install(env, model)
	env.Write(filepath.Join(env.Bin, "make"), noisyMake)
	codextest.Run(t, env, mode)
	env.Run("omx", "setup")
	trustHooks(t, env)
	codextest.Run(t, env, mode)

	var savings struct {
		Measured  savingsAccount `json:"measured"`
		Estimated savingsAccount `json:"estimated"`
	}
	reply := env.Run("omx", "trace", "savings")
	testenv.Must(t, jsondoc.Unmarshal([]byte(reply), &savings))
	requests := model.Requests()
	shrunk := float64(len(requests[1].Outputs()[0])-len(requests[3].Outputs()[0])) / bytesPerToken
	setup := float64(len(requests[2].Body)-len(requests[0].Body)) / bytesPerToken
	for name, account := range map[string]savingsAccount{"measured": savings.Measured, "estimated": savings.Estimated} {
		off := float64(account.Digests.Tokens)/shrunk - 1
		if account.Requests != 2 || account.Digests.Count != 1 || max(off, -off) > 0.05 {
			t.Errorf("the output shrank by %.0f tokens, but %s is otherwise: %s", shrunk, name, reply)
		}
		if charged := account.Setup.Tokens / 2; float64(charged) < setup {
			t.Errorf("setup adds %.0f tokens to a request, but %s charges %d", setup, name, charged)
		}
	}
}

func TestTheAdvisedSettingsShrinkRealRequests(t *testing.T) {
	t.Parallel()
	model := codextest.NewModel(t)
	env := testenv.New(t, binDir)
	codextest.Install(env, model)
	env.Write("AGENTS.md", strings.Repeat("Round the cart's total once.\n", 900)+"The last rule.\n")
	env.Write(filepath.Join(env.CodexHome, "AGENTS.md"), strings.Repeat("Be brief.\n", 50))
	codextest.Run(t, env, codextest.CodeMode)

	reply := env.Run("omx", "trace", "why")
	for _, file := range []string{env.Path("AGENTS.md"), filepath.Join(env.CodexHome, "AGENTS.md")} {
		testenv.Want(t, reply, `"name":"`+file+`"`)
	}
	var why struct {
		Changes []struct {
			How string `json:"how"`
		} `json:"changes"`
	}
	testenv.Must(t, jsondoc.Unmarshal([]byte(reply), &why))
	config := filepath.Join(env.CodexHome, "config.toml")
	for _, change := range why.Changes {
		env.Write(config, change.How+"\n"+env.Read(config))
	}
	codextest.Run(t, env, codextest.CodeMode)
	requests := model.Requests()
	for _, text := range []string{"The last rule.", "skills_instructions"} {
		if !strings.Contains(requests[0].Body, text) || strings.Contains(requests[1].Body, text) {
			t.Errorf("%q should be sent only before the changes %v", text, why.Changes)
		}
	}
}
