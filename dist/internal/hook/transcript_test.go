package hook

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codex/rollout"
	"omx/shared/testenv"
)

func told(hash string) string {
	return `{"type":"response_item","payload":{"type":"message","role":"developer","content":[{"text":"<omx-notes-` + hash + `>\n"}]}}` + "\n"
}

func TestTagInContext(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("CODEX_HOME", env.CodexHome)
	const parent = "01a2d749-d416-7d62-9ddd-76e047d84a9d"
	env.Write(filepath.Join(env.CodexHome, "sessions/2027/01/02/rollout-x-"+parent+".jsonl"), told("aa")+told("bb"))
	fork := fmt.Sprintf(`{"type":"session_meta","payload":{"history_base":{"thread_id":%q,"end_byte_offset":%d}}}`+"\n", parent, len(told("aa")))
	const compacted = `{"type":"compacted"}` + "\n"

	check := func(name, log, want string) {
		env.Write("rollout", log)
		if got := strings.TrimPrefix(tagInContext(env.Path("rollout")), tagPrefix); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	check("never told", "{}\n", "")
	check("the latest", told("aa")+told("bb"), "bb")
	check("compacted since", told("aa")+compacted, "")
	check("told after compaction", compacted+told("aa"), "aa")
	check("quoted by a tool", fmt.Sprintf("{\"output\":%q}\n", told("aa")), "")
	check("a fork has its parent's past alone", fork, "aa")
	check("a compacted fork", fork+compacted, "")
	check("too far back", told("aa")+strings.Repeat(" ", rollout.LookBack), "")
}
