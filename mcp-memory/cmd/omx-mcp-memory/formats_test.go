package main

import (
	"os"
	"testing"

	"omx/shared/testenv"
)

// The first release wrote testdata/v1: a history with every type of event and every
// kind of entry, and what its history command printed for that.
func TestAVersion1HistoryOpensWhole(t *testing.T) {
	env := testenv.New(t, binDir)
	listed, err := os.ReadFile("testdata/v1/history.json")
	testenv.Must(t, err, os.CopyFS(env.Path(".omx"), os.DirFS("testdata/v1/omx")))
	if got := env.Run("omx-mcp-memory", "project-memory", "history"); got != string(listed) {
		t.Errorf("got %s\nwant %s", got, listed)
	}
	for _, event := range []string{"1", "2", "3", "4", "5", "6", "7", "9"} {
		testenv.Want(t, env.Run("omx-mcp-memory", "project-memory", "restore", event), `"restored":`, `!"restored":0`)
	}
	testenv.Want(t, env.Read(memoryPath), "make test", "mina", "TZ=UTC", "migrations", "The staging key is [PURGED]")
	testenv.Want(t, env.Read(notepadPath), "Friday", "KRW", "ticket", "## Contacts\nOn call")
}

// testdata/checkouts-v1 has the events "add" and "vanish", and version 1 of the index. A reset has
// dropped a directive, a removed worktree has left a note, and the notepad was cleaned away since.
func TestAVersion1IndexOpensWhole(t *testing.T) {
	env := testenv.New(t, binDir)
	testenv.Must(t, os.CopyFS(env.Path(".omx"), os.DirFS("testdata/checkouts-v1")))
	testenv.Want(t, inShell(env, `m history`), `"type":"add"`, `"type":"vanish"`)
	testenv.Want(t, inShell(env, `m restore; m briefing`), `"restored":3`, "Never edit migrations", "From the worktree", "Ask before a deploy")
}
