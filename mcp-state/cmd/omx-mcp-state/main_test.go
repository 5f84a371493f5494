package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"omx/shared/jsondoc"
	"omx/shared/mcptest"
	"omx/shared/page"
	"omx/shared/testenv"
)

var binDir string

func TestMain(m *testing.M) { testenv.Main(m, &binDir, ".") }

func TestScripts(t *testing.T) { testenv.Scripts(t, binDir) }

func serve(t testing.TB, env *testenv.Env) *mcptest.Client {
	return mcptest.Start(t, env.Command("omx-mcp-state"))
}

func TestUpstreamFolderOpensAsItIs(t *testing.T) {
	env := testenv.New(t, binDir)
	if err := os.CopyFS(env.Path(".omx"), os.DirFS("testdata/upstream")); err != nil {
		t.Fatal(err)
	}
	client := serve(t, env)
	for _, meta := range []string{`{}`, `{"sessionId":"019c0000-aaaa-7000-8000-000000000001"}`} {
		client.Meta = meta // nobody, then the Codex session that session.json names
		testenv.Want(t, client.Call("state_list_active", `{}`), `{"active_modes":["ralph"]}`)
		testenv.Want(t, client.Call("state_read", `{"mode":"ultrawork"}`), "Rename the billing package")
	}
	if status := client.Call("state_get_status", `{}`); strings.Contains(status, "hud") || strings.Contains(status, "hook") {
		t.Errorf("upstream's own files are listed as modes: %s", status)
	}

	const file = ".omx/state/sessions/omx-1798908000000-k3x9qa/ralph-state.json"
	before := env.Read(file)
	client.Call("state_write", `{"mode":"ralph","iteration":3}`)
	if got := env.Read(file); got != strings.Replace(before, `"iteration": 2`, `"iteration": 3`, 1) {
		t.Errorf("the write changed more than its field:\n%s", got)
	}

	client.Meta = `{"sessionId":"another-window"}`
	testenv.Want(t, client.Call("state_list_active", `{}`), `{"active_modes":[]}`)
	testenv.Want(t, client.Call("state_get_status", `{}`), `"session_id":"omx-1798908000000-k3x9qa","active_modes":["ralph"]`)
}

func TestRetiredTeamToolsAreUnlistedAndPointToTheCommandLine(t *testing.T) {
	client := serve(t, testenv.New(t, binDir))
	list, err := client.Request("tools/list", `{}`)
	if err != nil || strings.Count(string(list), `"inputSchema"`) != 5 {
		t.Errorf("got %s, %v; want five tools", list, err)
	}
	testenv.Want(t, client.Fail("team_send_message", `{"body":"it's"}`), `"code":"deprecated_cli_only"`,
		`omx team api send-message --input '{\"body\":\"it'\\''s\"}' --json`, "omx-mcp-team is not installed")
}

func TestAnEditToALargeStateShowsAtOnce(t *testing.T) {
	env := testenv.New(t, binDir)
	client := serve(t, env)
	for _, phase := range []string{"one", "two", "one"} {
		env.Write(".omx/state/team-state.json", `{"current_phase":"`+phase+`","log":"`+strings.Repeat("x", 50_000)+`"}`)
		testenv.Want(t, client.Call("state_get_status", `{}`), `"phase":"`+phase+`"`)
		client.Call("state_write", `{"mode":"team","current_phase":"written"}`)
	}
}

func TestALargeStateComesInPages(t *testing.T) {
	client := serve(t, testenv.New(t, binDir))
	state := fmt.Sprintf(`{"log":%q}`, strings.Repeat("가", 30_000))
	client.Call("state_write", `{"mode":"team","state":`+state+`}`)
	testenv.Want(t, client.Call("state_get_status", `{}`), "too large for a status")

	var got strings.Builder
	for offset := 0; ; {
		var part page.Part
		if err := jsondoc.Unmarshal([]byte(client.Call("state_read", fmt.Sprintf(`{"mode":"team","offset":%d}`, offset))), &part); err != nil {
			t.Fatal(err)
		}
		got.WriteString(part.Content)
		offset = part.NextOffset
		if offset == 0 {
			break
		}
	}
	if got.String() != state {
		t.Errorf("the pages join to %d bytes, not to the state's %d", got.Len(), len(state))
	}
}

func TestWritersLoseNothingWhenKilled(t *testing.T) {
	const writers, writes = 8, 40
	env := testenv.New(t, binDir)
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(w)))
			for i := 0; i < writes; {
				client := serve(t, env)
				for acknowledged := 0; i < writes; acknowledged++ {
					if acknowledged == 3 {
						time.AfterFunc(time.Duration(random.IntN(10_000))*time.Microsecond, func() { _ = client.Cmd.Process.Kill() })
					}
					reply, err := client.Try("state_write", fmt.Sprintf(`{"mode":"team","current_phase":"%d-%d","state":{"seen":{"%[1]d-%[2]d":true}}}`, w, i))
					if err != nil {
						break
					}
					i++
					if reply.IsError {
						t.Error(reply.Text)
					}
				}
			}
		})
	}
	all.Wait()
	state := jsondoc.AsObject([]byte(env.Run("omx-mcp-state", "read", "team")))
	if got := jsondoc.AsObject(state.Get("seen")).Len(); got != writers*writes {
		t.Errorf("%d writes are there, want %d", got, writers*writes)
	}
	testenv.Want(t, env.Run("omx-mcp-state", "history"), `"type":"phase"`) // fails unless the whole chain holds
}

func BenchmarkSpawnToToolList(b *testing.B) {
	env := testenv.New(b, binDir)
	for b.Loop() {
		client := serve(b, env)
		if _, err := client.Request("tools/list", `{}`); err != nil {
			b.Fatal(err)
		}
		b.StopTimer()
		client.Close()
		b.StartTimer()
	}
}

func BenchmarkWrite(b *testing.B) {
	client := serve(b, testenv.New(b, binDir))
	for i := 0; b.Loop(); i++ {
		client.Call("state_write", fmt.Sprintf(`{"mode":"ralph","active":true,"iteration":%d}`, i))
	}
}
