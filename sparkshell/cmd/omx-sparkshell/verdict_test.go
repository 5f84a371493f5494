//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"omx/shared/testenv"
)

func TestUnfamiliarFailureIsReportedInEveryFamily(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	for _, command := range []string{
		"git fetch", "npm test", "pytest", "cargo test", "go test", "bundle exec rspec",
		"mvn test", "make", "dotnet test", "swift test", "unheard-of",
	} {
		argv := strings.Fields(command)
		env.Write(env.Bin+"/"+argv[0], "#!/bin/sh\nseq -f 'gizmo %g wobbled sideways' 199\necho the flange came off\nexit 1\n")
		output, err := env.Command("omx-sparkshell", argv...).Output()
		summary, _, _ := strings.Cut(string(output), "\n")
		if exitCode(err) != 1 || !strings.Contains(summary, "failed") || !strings.Contains(string(output), "the flange came off") {
			t.Errorf("%s: %v\n%s", command, err, output)
		}
	}
}

func TestHarmlessWordsRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	for _, script := range []string{
		"seq 500",
		"seq -f 'test parser::handles_error_%g ... ok' 200; echo 'test result: ok. 200 passed; 0 failed; 0 ignored'",
	} {
		if output := env.Run("omx-sparkshell", "--shell", script); strings.Contains(output, "- failures:") {
			t.Errorf("%s:\n%s", script, output)
		}
	}
}

func TestCompileErrorsSurviveGoTest(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Link("go")
	env.Vars = append(env.Vars, "OMX_SPARKSHELL_LINES=0", "GOCACHE="+goCache(t))
	env.Write("go.mod", "module example\n\ngo 1.21\n")
	const packages = 14
	for i := range packages {
		env.Write(fmt.Sprintf("p%d/p.go", i), fmt.Sprintf("package p\n\nvar _ = missing%d\n", i))
	}
	output, err := env.Command("omx-sparkshell", "go", "test", "./...").CombinedOutput()
	for i := range packages {
		if want := fmt.Sprintf("p%d/p.go:3:9: undefined: missing%d", i, i); exitCode(err) != 1 || !strings.Contains(string(output), want) {
			t.Fatalf("%v; %q is missing from:\n%s", err, want, output)
		}
	}
}

func TestImportCycleSurvivesGoTest(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Link("go")
	env.Vars = append(env.Vars, "GOCACHE="+goCache(t))
	env.Write("go.mod", "module example\n\ngo 1.21\n")
	env.Write("a/a.go", "package a\n\nimport _ \"example/b\"\n")
	env.Write("b/b.go", "package b\n\nimport _ \"example/a\"\n")
	const passed = "seq -f 'ok  \texample/p%g\t0.01s' 200"
	output, err := env.Command("omx-sparkshell", "--shell", passed+"; go test ./...").CombinedOutput()
	for _, want := range []string{"- failures:", "imports example/b from a.go", "imports example/a from b.go: import cycle not allowed"} {
		if exitCode(err) != 1 || !strings.Contains(string(output), want) {
			t.Fatalf("%v; %q is missing from:\n%s", err, want, output)
		}
	}
}

// goCache returns the machine's build cache, since filling a new one takes long.
func goCache(t *testing.T) string {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(cache))
}
