//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"omx/shared/testenv"
)

const replaceAll = `{"pattern":"log($A)","replacement":"trace(\n  $A)","language":"javascript","dryRun":false}`

func TestReplaceKeepsTheFormOfAFile(t *testing.T) {
	env := newEnv(t, map[string]string{"a.js": "\ufefflog(1);\r\n'한글😀'; log(log(2));\r\n", "run.js": "#!/bin/node\nlog(3)"}, "ast-grep")
	testenv.Want(t, serve(t, env).Call("ast_grep_replace", replaceAll), `"fileCount":2,"editCount":3`, "1 matches inside")
	if got := env.Read("a.js"); got != "\ufefftrace(\r\n  1);\r\n'한글😀'; trace(\r\n  log(2));\r\n" {
		t.Errorf("got %q", got)
	}
	if info, err := os.Stat(env.Path("run.js")); err != nil || info.Mode().Perm() != 0o755 {
		t.Errorf("the mode is lost: %v, %v", info, err)
	}
}

func TestEditsFollowTheSandbox(t *testing.T) {
	files := map[string]string{"a.js": "log(1)\n", "docs/b.js": "log(2)\n", ".codex/c.js": "log(3)\n", "../d.js": "log(4)\n", "secret/e.js": "let key\n"}
	env := newEnv(t, files, "ast-grep", "codex", "node")
	if err := os.Symlink("../d.js", env.Path("link.js")); err != nil {
		t.Fatal(err)
	}
	client := serve(t, env)
	for _, path := range []string{".codex", "..", "link.js"} {
		testenv.Want(t, client.Fail("ast_grep_replace", strings.Replace(replaceAll, "{", fmt.Sprintf(`{"path":%q,`, path), 1)), "not_allowed")
	}

	client.Meta = testenv.SandboxMeta(env.Project, nil)
	testenv.Want(t, client.Fail("ast_grep_replace", replaceAll), "read-only", "not_allowed")
	testenv.Want(t, client.Fail("lsp_rename", `{"file":"a.js","symbol":"log","newName":"x","dryRun":false}`), "read-only")
	testenv.Want(t, client.Call("ast_grep_replace", strings.Replace(replaceAll, "false", "true", 1)), "+trace(")

	// One file that the caller cannot write holds back all of them.
	client.Meta = testenv.SandboxMeta(env.Project, map[string]string{env.Project: "write", env.Path("docs"): "read"})
	testenv.Want(t, client.Fail("ast_grep_replace", replaceAll), "docs/b.js is read-only")
	for name, content := range files {
		if got := env.Read(name); got != content {
			t.Errorf("%s became %q", name, got)
		}
	}

	client.Meta = testenv.SandboxMeta(env.Project, map[string]string{env.Project: "write", env.Path("secret"): "deny"})
	testenv.Want(t, client.Fail("lsp_document_symbols", `{"file":"secret/e.js"}`), "not_allowed")
	testenv.Want(t, client.Call("lsp_workspace_symbols", `{"query":"key"}`), `"resultCount":0`)
	testenv.Want(t, client.Call("ast_grep_replace", replaceAll), `"fileCount":2,`)
}

func TestLongDiffComesInPages(t *testing.T) {
	env := newEnv(t, map[string]string{"a.js": strings.Repeat("log('a line of some length');\n", 1000)}, "ast-grep")
	client := serve(t, env)
	var diff strings.Builder
	for offset := 0; ; {
		text := client.Call("ast_grep_replace", fmt.Sprintf(`{"pattern":"log($A)","replacement":"trace($A)","language":"javascript","offset":%d}`, offset))
		reply := decode[struct {
			Matches []struct {
				Output string `json:"output"`
			} `json:"matches"`
			Next int `json:"next_offset"`
		}](t, text)
		for _, m := range reply.Matches {
			diff.WriteString(m.Output)
		}
		if len(text) > 9000 {
			t.Fatalf("a page has %d bytes", len(text))
		}
		offset = reply.Next
		if offset == 0 {
			break
		}
	}
	if got := strings.Count(diff.String(), "\n+trace("); got != 1000 {
		t.Errorf("the pages show %d of 1000 edits", got)
	}
}

func TestRulesHoldBackAChecker(t *testing.T) {
	s := samples()[0]
	env := newEnv(t, s.files, "go", "codex", "node")
	env.Write(env.CodexHome+"/rules/a.rules", `prefix_rule(pattern=["go", "vet"], decision="forbidden")`)
	testenv.Want(t, diagnostics(serve(t, env), s.user), `"status":"syntax_only"`, "go vet")
}

func TestWorkspaceSymbolsAreNeverStale(t *testing.T) {
	env := newEnv(t, map[string]string{"a.go": "package a\n\nfunc Alpha() {}\n"})
	client := serve(t, env)
	count := func(query string) string {
		return client.Call("lsp_workspace_symbols", fmt.Sprintf(`{"query":%q}`, query))
	}
	for i := range 20 { // of one size, and within one tick of the clock
		name := fmt.Sprintf("Nam%02d", i)
		env.Write("a.go", "package a\n\nfunc "+name+"() {}\n")
		testenv.Want(t, count("Nam"), `"resultCount":1,`, name)
	}
	env.Write("new/b.py", "def named(): pass\n")
	testenv.Want(t, count("Nam"), `"resultCount":2,`)
	env.Write(".gitignore", "new/\n")
	remove(t, env, "a.go")
	testenv.Want(t, count("Nam"), `"resultCount":0,`)
}

func TestToolList(t *testing.T) {
	list, err := serve(t, newEnv(t, nil)).Request("tools/list", `{}`)
	if err != nil {
		t.Fatal(err)
	}
	tools := decode[struct {
		Tools []struct {
			Name        string `json:"name"`
			Annotations struct {
				Destructive bool `json:"destructiveHint"`
			} `json:"annotations"`
		} `json:"tools"`
	}](t, string(list)).Tools
	for _, tool := range tools {
		if edits := tool.Name == "lsp_rename" || tool.Name == "ast_grep_replace"; tool.Annotations.Destructive != edits {
			t.Errorf("%s has the wrong annotation", tool.Name)
		}
	}
	if len(tools) != 14 || len(list) > 7800 {
		t.Errorf("%d tools in %d bytes", len(tools), len(list))
	}
}
