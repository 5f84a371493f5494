package e2e

import (
	"path/filepath"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

func TestCodexKeepsAndSearchesMemory(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		model := codextest.NewModel(t,
			mode.Tool("omx_memory", "project_memory_add_note", `{"category":"env","content":"로컬 DB 포트는 5433"}`),
			mode.Shell("omx notepad write-working 'parseCartTotal rounds twice'"),
			mode.Tool("omx_memory", "memory_search", `{"query":"cart rounding"}`),
			mode.Shell("omx project-memory search 포트"),
		)
		env := installed(t, model)
		codextest.Run(t, env, mode)

		outputs := model.Outputs()
		if len(outputs) != 4 {
			t.Fatalf("got %d tool results, want 4: %q", len(outputs), outputs)
		}
		testenv.Want(t, outputs[0], `"noteCount":1`)
		testenv.Want(t, outputs[1], `"success":true`)
		testenv.Want(t, outputs[2], "parseCartTotal rounds twice")
		testenv.Want(t, outputs[3], "5433")
	})
}

func TestMemoryWhenCodexWorksInAWorktree(t *testing.T) {
	mode := codextest.Direct
	// The sandbox lets a command write in the temporary folder, unless told otherwise.
	const onlyTheWorktree = "sandbox_workspace_write={exclude_slash_tmp=true,exclude_tmpdir_env_var=true}"
	model := codextest.NewModel(t,
		mode.Shell("omx notepad write-manual 'from the shell'"),
		mode.Tool("omx_memory", "notepad_write_manual", `{"content":"from the worktree"}`),
		mode.Shell("omx notepad read"),
	)
	env := installed(t, model)
	worktree := filepath.Join(env.Home, "feature")
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	env.Run("git", "worktree", "add", "-q", worktree)
	codextest.Run(t, env, mode, "-C", worktree, "-c", onlyTheWorktree)

	outputs := model.Outputs()
	testenv.Want(t, outputs[0], "exited with code 1", "notepad_write_manual", "--add-dir")
	testenv.Want(t, outputs[1], `"success":true`)
	testenv.Want(t, outputs[2], "from the worktree")
	env.Run("git", "worktree", "remove", worktree)
	testenv.Want(t, env.Run("omx", "notepad", "read"), "from the worktree")
}

func TestPurgeReachesTheStateHistory(t *testing.T) {
	env := installed(t, codextest.NewModel(t))
	env.Run("omx", "state", "write", "team", "--active", "--task-description", "use zzqq1234")
	env.Run("omx", "state", "write", "team", "--task-description", "rotate zzqq1234")
	testenv.Want(t, env.Run("omx", "project-memory", "purge", "zzqq1234"), "state.jsonl", "team-state.json")
	testenv.Want(t, env.Run("omx", "state", "read", "team"), "rotate ********")
	testenv.Want(t, env.Run("omx", "state", "history"), `"type":"purge"`)
}
