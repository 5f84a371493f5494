package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/testenv"
)

func TestDoctorFindsAnAllowRuleOverTheWrapper(t *testing.T) {
	for pattern, wantProblem := range map[string]bool{
		`"omx", "sparkshell"`:                     true,
		`"omx-sparkshell", "--"`:                  true,
		`"` + binDir + `/omx-sparkshell"`:         true,
		`"omx", "sparkshell", "--", "go", "test"`: false,
	} {
		t.Run(strings.ReplaceAll(pattern, binDir, ""), func(t *testing.T) {
			env := withCodex(t)
			env.Run("omx", "setup", "--only", "sparkshell", "--no-hooks")
			env.Write(filepath.Join(env.CodexHome, "rules/default.rules"), `prefix_rule(pattern=[`+pattern+`], decision="allow")`)
			report, err := env.Command("omx", "doctor").Output()
			if (err != nil) != wantProblem || strings.Contains(string(report), "an allow rule covers") != wantProblem {
				t.Errorf("doctor says:\n%s", report)
			}
		})
	}
}

func TestAStuckProductDoesNotHoldUpTheBriefing(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Run("omx", "state", "write", "team", "--active")
	env.Write(filepath.Join(env.Bin, "omx-mcp-memory"), "#!/bin/sh\nsleep 600\n")
	reply := runHook(t, env, "session-start", `"source":"startup"`)
	if !strings.Contains(reply, "memory: no answer in time") {
		t.Errorf("got %s", reply)
	}
}

func runHook(t testing.TB, env *testenv.Env, name, fields string) string {
	cmd := env.Command("omx", "hook", name)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,%s}`, env.Project, fields))
	reply, err := cmd.Output()
	if err != nil || len(reply) == 0 {
		t.Fatalf("%s gave no reply: %v", name, err)
	}
	return string(reply)
}

// BenchmarkHooks times each hook as a whole process. The briefing's target is 30 ms.
func BenchmarkHooks(b *testing.B) {
	env := testenv.New(b, binDir)
	env.Run("omx", "state", "write", "team", "--active")
	for name, fields := range map[string]string{
		"pre-tool-use":  `"tool_name":"Bash","tool_input":{"command":"go test ./..."}`,
		"session-start": `"source":"startup"`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				runHook(b, env, name, fields)
			}
		})
	}
}
