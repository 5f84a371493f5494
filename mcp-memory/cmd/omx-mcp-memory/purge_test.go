package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omx/shared/eventlog"
	"omx/shared/safefile"
	"omx/shared/sparkshell"
	"omx/shared/testenv"
)

// leaks returns the files in the home folder, projects included, that have the letters which are in every secret here.
func leaks(t *testing.T, env *testenv.Env) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(env.Home, func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() && strings.Contains(env.Read(path), "zzqq") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// record appends an event to a stream of another product, and returns the stream.
func record(t *testing.T, env *testenv.Env, name, text string) *eventlog.Log {
	t.Helper()
	dir, err := safefile.Create(env.Path(".omx"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Close() })
	log := eventlog.Open(dir, name)
	err = log.Update(t.Context(), func(tx *eventlog.Tx) error {
		_, err := tx.Append(eventlog.Event{Type: "update", Data: []string{text}})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestPurgeLeavesTheSecretNowhere(t *testing.T) {
	for name, secret := range map[string]string{
		"plain":         "hunter2-zzqq",
		"needs escapes": `pa"ss\zzqq-비밀`,
		"several lines": "BEGIN KEY\n## zzqq\nEND KEY",
	} {
		t.Run(name, func(t *testing.T) {
			env := withUpstreamFiles(t)
			client := serve(t, env)
			inside := strings.TrimSuffix(strings.TrimPrefix(object("", secret), `{"":"`), `"}`)
			call := func(tool, arguments string) { client.Call(tool, strings.ReplaceAll(arguments, "$", inside)) }
			call("project_memory_add_note", `{"category":"env","content":"the key is $ for now"}`)
			call("project_memory_write", `{"memory":{"deep":{"$":["$"]}},"merge":true}`)
			call("project_memory_write", `{"memory":{"build":"$"}}`)
			call("notepad_write_priority", `{"content":"$"}`)
			call("notepad_write_priority", `{"content":"rotate $"}`)
			call("notepad_write_working", `{"content":"used $"}`)
			env.Write(".omx/.notepad.md.tmp", env.Read(notepadPath))
			env.Write(".omx/notepad.md.tmp.4242", secret)
			env.Write(".omx/events/memory.jsonl.torn", `{"v":1,"data":"`+inside)
			env.Write(".omx/logs/turns.jsonl", strings.Repeat(" ", 64<<10-20)+object("input", secret)+"\n")
			other := record(t, env, "events/other.jsonl", secret)

			before := len(leaks(t, env))
			testenv.Want(t, env.Run("omx-mcp-memory", "project-memory", "purge", "--dry-run", secret), "turns.jsonl", "memory.jsonl", "notepad.md")
			if after := len(leaks(t, env)); before != 13 || after != before {
				t.Fatalf("%d files had the secret before the dry run, and %d after", before, after)
			}

			purge := env.Command("omx-mcp-memory", "project-memory", "purge", "-")
			purge.Stdin = strings.NewReader(secret + "\n")
			if output, err := purge.CombinedOutput(); err != nil || strings.Contains(string(output), "zzqq") {
				t.Fatalf("%v: %s", err, output)
			}
			if left := leaks(t, env); len(left) > 0 {
				t.Errorf("the secret is still in %q", left)
			}
			if _, err := other.Verify(func(eventlog.Record) error { return nil }); err != nil {
				t.Error(err)
			}
			testenv.Want(t, client.Call("memory_briefing", `{}`), "rotate [PURGED]", "build: [PURGED]")
			testenv.Want(t, env.Run("omx-mcp-memory", "project-memory", "history"),
				`"type":"purge"`, `"erased":true`, "the key is [PURGED] for now", "Billing tests need TZ=UTC")
		})
	}
}

func TestPurgeByIDAndFromADamagedFile(t *testing.T) {
	env := withUpstreamFiles(t)
	id := field(env.Run("omx-mcp-memory", "project-memory", "add-note", "env", "token zzqq1234"), "id")
	env.Run("omx-mcp-memory", "project-memory", "forget", id)
	env.Write(memoryPath, `{"cut": "token zzqq1234`)
	env.Run("omx-mcp-memory", "project-memory", "purge", id)
	if left := leaks(t, env); len(left) > 0 {
		t.Errorf("the secret is still in %q", left)
	}
}

func TestPurgeSaysWhatItDidNotDo(t *testing.T) {
	env := withUpstreamFiles(t)
	record(t, env, "goals/ledger.jsonl", "zzqq1234")
	env.Write(".omx/goals/ledger.jsonl.replaced-1", env.Read(".omx/goals/ledger.jsonl"))
	env.Write(".omx/goals/ledger.cache", "zzqq1234")
	env.Write(".omx/team/worker/.git", "gitdir: elsewhere")
	env.Write(".omx/team/worker/main.go", "zzqq1234")
	for secret, message := range map[string]string{
		"absent text": "not_found",
		"abc":         "would match too much",
		"content":     "would match too much",
		"zzqq1234":    "ledger.jsonl may still hold the secret",
	} {
		output, err := env.Command("omx-mcp-memory", "project-memory", "purge", secret).CombinedOutput()
		if err == nil || !strings.Contains(string(output), message) {
			t.Errorf("%s: got %s, %v; want %s", secret, output, err, message)
		}
	}
	if left := leaks(t, env); len(left) != 3 {
		t.Errorf("a ledger or a checkout was edited; the text is left in %q", left)
	}
	if _, err := os.Stat(env.Path(".omx/goals/ledger.cache")); err == nil {
		t.Error("a cache was left that differs from its ledger")
	}
}

func TestPurgeReachesOrNamesThePlacesOutsideTheProject(t *testing.T) {
	env := withCommittedMemory(t)
	inShell(env, `git worktree add -q ../wt; git worktree add -q ../gone
		for dir in wt gone; do (cd ../$dir; m add-note env "key zzqq5678"; m write-priority zzqq5678); done
		git worktree remove --force ../gone; m briefing`)
	teamLog := filepath.Join(env.Home, ".local/state/omx/teams/job/events.jsonl")
	env.Write(teamLog, "zzqq5678")
	env.Write(filepath.Join(env.Home, "tmp", fmt.Sprint("omx-", os.Geteuid()), sparkshell.Logs, "key/a1b2c3.log"), "zzqq5678")

	testenv.Want(t, inShell(env, `m purge --dry-run zzqq5678`), teamLog, "a1b2c3.log", "wt/.omx/notepad.md")
	output, err := env.Command("omx-mcp-memory", "memory", "purge", "zzqq5678").CombinedOutput()
	if left := leaks(t, env); err == nil || !slices.Equal(left, []string{teamLog}) {
		t.Errorf("got %v, and the secret is still in %q", err, left)
	}
	testenv.Want(t, string(output), teamLog+" still holds the secret")
	testenv.Want(t, inShell(env, `git clean -fdxq; m restore; m read`), "key [PURGED]")
}
