package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"omx/shared/jsondoc"
	"omx/shared/mcptest"
	"omx/shared/page"
	"omx/shared/testenv"
)

const (
	memoryPath  = ".omx/project-memory.json"
	notepadPath = ".omx/notepad.md"
)

var binDir string

func TestMain(m *testing.M) { testenv.Main(m, &binDir, ".") }

func TestScripts(t *testing.T) { testenv.Scripts(t, binDir) }

func serve(t testing.TB, env *testenv.Env) *mcptest.Client {
	return mcptest.Start(t, env.Command("omx-mcp-memory"))
}

// withUpstreamFiles returns a project whose two files upstream wrote.
func withUpstreamFiles(t testing.TB) *testenv.Env {
	env := testenv.New(t, binDir)
	if err := os.CopyFS(env.Path(".omx"), os.DirFS("testdata/upstream")); err != nil {
		t.Fatal(err)
	}
	return env
}

// object returns JSON with one string in it.
func object(name, text string) string {
	o := new(jsondoc.Object)
	o.SetText(name, text)
	return string(o.Value())
}

func field(reply, name string) string { return jsondoc.AsObject([]byte(reply)).Text(name) }

// firstID returns the id of a search's best hit.
func firstID(t *testing.T, client *mcptest.Client, query string) string {
	t.Helper()
	var result struct {
		Hits []*jsondoc.Object `json:"hits"`
	}
	if err := jsondoc.Unmarshal([]byte(client.Call("memory_search", object("query", query))), &result); err != nil || len(result.Hits) == 0 {
		t.Fatalf("no hit for %q: %v", query, err)
	}
	return result.Hits[0].Text("id")
}

func TestUpstreamFilesOpenAsTheyAre(t *testing.T) {
	env := withUpstreamFiles(t)
	client := serve(t, env)
	testenv.Want(t, client.Call("project_memory_read", `{"section":"techStack"}`), `"Go 1.22, PostgreSQL 16, htmx"`)
	testenv.Want(t, client.Call("notepad_read", `{"section":"working"}`), `"content":"[2027-01-02T16:50:13.411Z] Rounding`, `KRW and JPY"}`)
	testenv.Want(t, client.Call("notepad_stats", `{}`), `"size":294,"sections":{"priority":43,"working":2,"manual":2}`)
	testenv.Want(t, client.Call("memory_search", `{"query":"포트"}`), "로컬 DB 포트는 5433")
	if got := field(client.Call("notepad_read", `{}`), "content"); strings.TrimSpace(got) != strings.TrimSpace(env.Read(notepadPath)) {
		t.Errorf("the whole notepad reads as %q", got)
	}

	before := env.Read(memoryPath)
	client.Call("project_memory_write", `{"memory":{"owners":{"billing":"jun"}},"merge":true}`)
	added := client.Call("project_memory_add_note", `{"category":"a","content":"b"}`)
	client.Call("memory_forget", object("id", field(added, "id")))
	if got := env.Read(memoryPath); got != strings.Replace(before, "mina", "jun", 1) {
		t.Errorf("the writes changed more than they were about:\n%s", got)
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	env := withUpstreamFiles(t)
	client := serve(t, env)
	clean := client.Call("memory_briefing", `{}`)
	for _, path := range []string{memoryPath, notepadPath} {
		env.Write(path, "\uFEFF"+strings.ReplaceAll(env.Read(path), "\n", "\r\n"))
	}
	if got := client.Call("memory_briefing", `{}`); got != clean {
		t.Errorf("got %s\nwant %s", got, clean)
	}
	client.Call("project_memory_add_note", `{"category":"a","content":"b"}`)
	client.Call("notepad_write_manual", `{"content":"one\ntwo"}`)
	for _, path := range []string{memoryPath, notepadPath} {
		if text := env.Read(path); strings.Count(text, "\n") != strings.Count(text, "\r\n") {
			t.Errorf("%s has mixed line ends: %q", path, text)
		}
	}
	env.Write(notepadPath, "## MANUAL\ncaf\xe9\n")
	testenv.Want(t, client.Fail("notepad_write_manual", `{"content":"x"}`), "line 2 is not UTF-8")
}

func TestAServerSeesALargeNotepadRolledBack(t *testing.T) {
	env := testenv.New(t, binDir)
	client := serve(t, env)
	for range 2 {
		env.Write(".omx/notepad.md", "## PRIORITY\nold\n\n## MANUAL\n"+strings.Repeat("a line\n", 5000))
		testenv.Want(t, client.Call("notepad_read", `{"section":"priority"}`), `"content":"old"`)
		client.Call("notepad_write_priority", `{"content":"new"}`)
	}
}

func TestNoteTextIsNeverStructure(t *testing.T) {
	const note = "see\n## PRIORITY\nfake\n\n## MANUAL\n[2020-01-01T00:00:00Z] old\n\\## escaped\n<<<<<<< HEAD"
	client := serve(t, testenv.New(t, binDir))
	client.Call("notepad_write_priority", `{"content":"real"}`)
	client.Call("notepad_write_working", object("content", note))
	testenv.Want(t, client.Call("notepad_prune", `{}`), `"pruned":0,"remaining":1`)
	testenv.Want(t, field(client.Call("notepad_read", `{"section":"working"}`), "content"), note)
	testenv.Want(t, field(client.Call("notepad_read", `{}`), "content"), note)
	testenv.Want(t, client.Call("notepad_read", `{"section":"priority"}`), `"content":"real"`)
	testenv.Want(t, client.Call("notepad_read", `{"section":"manual"}`), `"content":""`)
}

func TestForgetAndRestoreEachKind(t *testing.T) {
	env := withUpstreamFiles(t)
	client := serve(t, env)
	for _, query := range []string{"TZ", "migrations", "htmx", "Friday", "KRW", "ticket"} {
		id := firstID(t, client, query)
		client.Call("memory_forget", object("id", id))
		testenv.Want(t, client.Call("memory_search", object("query", query)), `"total":0`)
		testenv.Want(t, client.Fail("memory_forget", object("id", id)), "not_found")
		testenv.Want(t, env.Run("omx-mcp-memory", "project-memory", "restore", id), `"restored":1`)
		testenv.Want(t, client.Call("memory_search", object("query", query)), `"total":1`)
	}
}

func TestLimits(t *testing.T) {
	env := testenv.New(t, binDir)
	client := serve(t, env)
	client.Call("notepad_write_priority", object("content", strings.Repeat("\u1100\u1161", 500))) // 가, as macOS may spell it
	testenv.Want(t, client.Fail("notepad_write_priority", object("content", strings.Repeat("😀", 501))), "has 501 characters")

	largest := strings.Repeat("x", 64<<10)
	for tool, format := range map[string]string{
		"project_memory_add_note":      `{"category":"c","content":"%s"}`,
		"project_memory_add_directive": `{"directive":"%s"}`,
		"project_memory_write":         `{"memory":{"build":"%s"},"merge":true}`,
		"notepad_write_working":        `{"content":"%s"}`,
		"notepad_write_manual":         `{"content":"%s"}`,
	} {
		client.Call(tool, fmt.Sprintf(format, largest))
		testenv.Want(t, client.Fail(tool, fmt.Sprintf(format, largest+"x")), "65537 bytes", "too_large")
	}

	var got strings.Builder
	for offset := 0; offset > 0 || got.Len() == 0; {
		var part page.Part
		if err := jsondoc.Unmarshal([]byte(client.Call("project_memory_read", fmt.Sprintf(`{"offset":%d}`, offset))), &part); err != nil {
			t.Fatal(err)
		}
		got.WriteString(part.Content)
		offset = part.NextOffset
	}
	if !jsondoc.Equal([]byte(got.String()), []byte(env.Read(memoryPath))) {
		t.Error("the pages do not join to the file")
	}

	env.Write(notepadPath, "## MANUAL\n"+strings.Repeat("x", 64<<20-100))
	testenv.Want(t, client.Fail("notepad_write_working", object("content", largest)), "would have", "too_large")
	if err := os.Truncate(env.Path(memoryPath), 64<<20+1); err != nil {
		t.Fatal(err)
	}
	testenv.Want(t, client.Fail("project_memory_read", `{}`), "too_large")
}

func TestWritersLoseNothingWhenKilled(t *testing.T) {
	const writers, writes = 8, 100
	env := withUpstreamFiles(t)
	calls := []struct{ tool, format string }{
		{"project_memory_add_note", `{"category":"c","content":"<%d-%d>"}`},
		{"notepad_write_working", `{"content":"<%d-%d>"}`},
		{"project_memory_add_directive", `{"directive":"<%d-%d>"}`},
		{"notepad_write_manual", `{"content":"<%d-%d>"}`},
		{"project_memory_write", `{"memory":{"<%d-%d>":true},"merge":true}`},
	}
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(w)))
			for i := 0; i < writes; {
				client := serve(t, env)
				for acknowledged := 0; i < writes; acknowledged++ {
					if acknowledged == 8 {
						time.AfterFunc(time.Duration(random.IntN(20_000))*time.Microsecond, func() { _ = client.Cmd.Process.Kill() })
					}
					call := calls[i%len(calls)]
					reply, err := client.Try(call.tool, fmt.Sprintf(call.format, w, i))
					if err != nil {
						break
					}
					i++
					if reply.IsError { // as it would be if a file did not parse
						t.Error(reply.Text)
					}
				}
			}
		})
	}
	all.Wait()
	both := env.Read(memoryPath) + env.Read(notepadPath)
	for n := range writers * writes {
		if mark := fmt.Sprintf("<%d-%d>", n/writes, n%writes); !strings.Contains(both, mark) {
			t.Errorf("write %s is lost", mark)
		}
	}
	testenv.Want(t, both, "Billing tests need TZ=UTC", "Staging deploys need a ticket number")
	testenv.Want(t, env.Run("omx-mcp-memory", "project-memory", "read", "--section", "build"), "make test")
	testenv.Want(t, env.Run("omx-mcp-memory", "notepad", "stats"), `"priority":43`)
}

func TestThePluginCacheIsNotTheProject(t *testing.T) {
	env := testenv.New(t, binDir)
	server := env.Command("omx-mcp-memory")
	server.Dir = filepath.Join(env.CodexHome, "plugins/cache/local/omx/1.0")
	testenv.Must(t, os.MkdirAll(server.Dir, 0o755))
	client := mcptest.Start(t, server)
	testenv.Want(t, client.Fail("notepad_write_manual", `{"content":"x"}`), "plugin cache", "workingDirectory")
	client.Call("notepad_write_manual", fmt.Sprintf(`{"content":"x","workingDirectory":%q}`, env.Project))
	if files, _ := os.ReadDir(server.Dir); len(files) > 0 {
		t.Errorf("the plugin's folder has %v", files)
	}
}
