//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/sparkshell"
	"omx/shared/testenv"
)

// version1Root is the project in which the files under testdata/v1/temp were written.
const version1Root = "/home/user/shop"

func TestVersion1LogsAndSavingsOpenWhole(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	temp := filepath.Join(env.Home, "tmp", filepath.Base(sparkshell.TempHomes()[0]))
	for from, to := range map[string]string{"testdata/v1/project": env.Path(".omx"), "testdata/v1/temp": temp} {
		if err := os.CopyFS(to, os.DirFS(from)); err != nil {
			t.Fatal(err)
		}
	}
	savingsOf := func(root string) string {
		return filepath.Join(temp, sparkshell.SavingsOutside(sparkshell.ProjectKey(root)))
	}
	if err := os.Rename(savingsOf(version1Root), savingsOf(env.Project)); err != nil {
		t.Fatal(err)
	}

	testenv.Want(t, env.Run("omx-sparkshell", "--stats", "--json"),
		`"runs":2,"output_bytes":645,"baseline_bytes":645,"digest_bytes":312,"shown_bytes":21,`, `"unreadable_records":0`)
	logs := map[string]string{"357381": env.Path(".omx/sparkshell/v1/357381.log"), "b9ff24": temp + "/sparkshell/v1/b9ff24.log"}
	for id, file := range logs {
		if got := env.Run("omx-sparkshell", "--show", id); got != env.Read(file) {
			t.Errorf("--show %s gave %q", id, got)
		}
	}

	if err := os.Chtimes(logs["357381"], time.Time{}, time.Now().AddDate(0, 0, -8)); err != nil {
		t.Fatal(err)
	}
	env.Run("omx-sparkshell", "seq", "5000")
	if _, err := os.Stat(logs["357381"]); err == nil {
		t.Error("a log in the project has not expired")
	}
}

func TestVersion2LogIsFoundFromAnotherProject(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	temp := filepath.Join(env.Home, "tmp", filepath.Base(sparkshell.TempHomes()[0]))
	if err := os.CopyFS(temp, os.DirFS("testdata/v2")); err != nil {
		t.Fatal(err)
	}
	logs, _ := filepath.Glob(filepath.Join(temp, sparkshell.Logs, sparkshell.ProjectKey(version1Root), "*.log"))
	if len(logs) != 1 {
		t.Fatalf("the fixture has the logs %q", logs)
	}
	if got := env.Run("omx-sparkshell", "--show", strings.TrimSuffix(filepath.Base(logs[0]), ".log")); got != env.Read(logs[0]) {
		t.Errorf("--show gave %q", got)
	}
}

// Other products reach sparkshell through package sparkshell, which reads this process's environment.
func TestOtherProductsGetWhatARunPrints(t *testing.T) {
	env := testenv.New(t, binDir)
	for _, variable := range append(env.Vars, "XDG_CACHE_HOME=", "OMX_SPARKSHELL_LINES=") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Chdir(env.Project)
	env.Write("check", "#!/bin/sh\necho ran >> counter; seq 3000; printf 'error: no such table \\377\\n'; exit 2\n")
	output, _ := env.Command("./check").Output()
	long := sparkshell.Run{Command: "./check", ExitCode: 2, Output: string(output)}

	previews, err := sparkshell.Preview(t.Context(), []sparkshell.Run{{Command: "make", Output: "done\n"}, long})
	if err != nil || !previews[0].Whole || previews[1].Whole {
		t.Fatalf("%v: %v", err, previews)
	}
	if logs := logsOf(env.Project); len(logs) > 0 || env.Read("counter") != "ran\n" {
		t.Errorf("a preview ran the command, or stored %q", logs)
	}

	digest, err := sparkshell.Digest(t.Context(), env.Project, long)
	id := sparkshell.LogID(digest)
	if logs := logsOf(env.Project); err != nil || len(logs) != 1 || filepath.Base(logs[0]) != id+".log" {
		t.Fatalf("%v: %q does not name one of %q", err, digest, logs)
	}
	live, _ := env.Command("omx-sparkshell", "./check").Output()
	for _, text := range []string{previews[1].Text, string(live)} {
		if strings.ReplaceAll(text, sparkshell.LogID(text), id) != digest {
			t.Errorf("%q differs from %q", text, digest)
		}
	}
}

func logsOf(root string) []string {
	var logs []string
	for _, folder := range sparkshell.LogFolders(root) {
		if strings.HasPrefix(folder, filepath.Dir(root)) {
			found, _ := filepath.Glob(filepath.Join(folder, "*.log"))
			logs = append(logs, found...)
		}
	}
	return logs
}
