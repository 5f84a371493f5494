//go:build unix

package main

import (
	"strings"
	"testing"

	"omx/shared/testenv"
)

func commit(env *testenv.Env, dir string) {
	env.Run("git", "-C", dir, "add", "-A")
	env.Run("git", "-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-q", "-m", "Start")
}

func TestPythonAnswersAccountForEveryOccurrence(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"shop.py": `import threading
from typing import Protocol

class Pay:
    def charge(self): pass
class Card(Pay):
    def charge(self): super().charge()
class Printable(Protocol):
    def show(self): ...
class Bill:
    def show(self): pass
class Worker(threading.Thread):
    def run(self): pass

def settle(p: Pay, q: Printable):
    p.charge()
    q.show()
def price(): pass
def tax(): pass
def rate(): pass
hooks = [rate]
`,
		".tools/report.py": "from shop import price\nprice()\n",
		"bin/till":         "#!/usr/bin/env python3\nfrom shop import price as cost\ncost()\n",
		"legacy.py":        "# coding: latin-1\nfrom shop import price\nprint('\xab\xe9\xbb', price())\n",
		"test_shop.py":     "from unittest import mock\nmock.patch('shop.tax')\n",
	}, "pyright-langserver", "node")
	client := serve(t, env)
	callers := func(symbol string) string { return client.Call("lsp_callers", `{"symbol":"`+symbol+`"}`) }
	testenv.Want(t, callers("Card.charge"), `"callCount":1,`, `"caller":"settle"`, `"exact":true`)
	testenv.Want(t, callers("Bill.show"), `"callCount":1,`, `"caller":"settle"`)
	testenv.Want(t, callers("Worker.run"), `"exact":false`, "Thread.run of a dependency")
	testenv.Want(t, callers("rate"), `"exact":false`, "as a value", "shop.py:21")
	testenv.Want(t, callers("tax"), `"exact":false`, "test_shop.py:2")
	testenv.Want(t, callers("price"), `"callCount":3,`, "bin/till", `"exact":true`)
	testenv.Want(t, client.Call("lsp_implementations", `{"symbol":"Pay.charge"}`), `"implementationCount":1,`, `"line":7,`)
	testenv.Want(t, client.Fail("lsp_rename", `{"symbol":"Bill.show","newName":"draw","dryRun":false}`), "shop.py:9")

	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"price","newName":"amount","dryRun":false}`), `"fileCount":4,`, `"exact":true`)
	testenv.Want(t, env.Read(".tools/report.py"), "import amount\namount()")
	testenv.Want(t, env.Read("bin/till"), "import amount as cost\ncost()")
	testenv.Want(t, env.Read("legacy.py"), "print('\xab\xe9\xbb', amount())")

	env.Write("wide.py", "\xff\xfea\x00m\x00o\x00u\x00n\x00t\x00")
	testenv.Want(t, client.Call("lsp_find_references", `{"symbol":"amount"}`), `"exact":false`, "wide.py")
}

func TestOnlyTheProjectsOwnFilesAreEdited(t *testing.T) {
	t.Parallel()
	const use = "import { add, sub } from '../sum';\nadd();\n"
	env := newEnv(t, map[string]string{
		".gitignore": "trees/\n", "sum.ts": "export function add() {}\nexport function sub() {}\nexport function mul() {}\nmul();\n",
		"vendor/lib.ts": "export function div() {}\ndiv();\n", "main.ts": "import { div } from './vendor/lib';\ndiv();\n",
	}, "tsc", "node", "git", "ast-grep")
	commit(env, ".")
	env.Run("git", "worktree", "add", "-q", "trees/other")
	env.Write("inner/use.ts", use)
	env.Run("git", "init", "-q", "inner")
	client := serve(t, env)
	const apply = `,"newName":"other","dryRun":false}`
	testenv.Want(t, client.Fail("lsp_rename", `{"symbol":"add"`+apply), "nothing was changed", "inner/use.ts", "submodule")
	testenv.Want(t, client.Fail("lsp_rename", `{"symbol":"div","partial":true`+apply), "vendor/lib.ts is in a dependency")
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"mul"`+apply), `"fileCount":1,`, `"exact":true`)
	testenv.Want(t, client.Call("ast_grep_replace", `{"pattern":"div()","replacement":"div(1)","language":"typescript","dryRun":false}`),
		`"fileCount":1,`, `"exact":false`, "vendor/lib.ts")
	if changed := env.Run("git", "status", "--short", "--untracked-files=no") + env.Run("git", "-C", "trees/other", "status", "--short"); changed != " M main.ts\n M sum.ts\n" || env.Read("inner/use.ts") != use {
		t.Errorf("changed: %s", changed)
	}
}

func TestScriptsAreCheckedOnlyIfTypeScriptChecksThem(t *testing.T) {
	t.Parallel()
	const broken = "export const n = 1; n.toUpperCase();\n"
	client := serve(t, newEnv(t, map[string]string{
		"off/tsconfig.json": "{\"compilerOptions\": {\"allowJs\": true, // \"checkJs\": true\n}}", "off/a.js": broken,
		"off/asked.js": "// @ts-check\n" + broken, "off/late.js": broken + "// @ts-check\n", "off/muted.ts": "// @ts-nocheck\n" + broken,
		"base.json":        `{"compilerOptions": {"allowJs": true, "checkJs": true}}`,
		"on/tsconfig.json": `{"extends": "../base.json"}`, "on/a.js": broken,
	}, "tsc", "node"))
	for _, strategy := range []string{"auto", "tsc"} {
		testenv.Want(t, client.Call("lsp_diagnostics_directory", `{"directory":".","strategy":"`+strategy+`"}`),
			`"totalErrors":2,`, `"filesChecked":2,`, `"off/asked.js":[`, `"on/a.js":[`, `"status":"syntax_only","files":3,`)
	}
}

func TestStructuralSearchReadsWhatAstGrepWouldSkip(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"latin.js": "// \xe9\nlog(1);\n", ".config/hidden.js": "log(2);\n", "bin/tool": "#!/usr/bin/env node\nlog(3);\n",
		"large.js": "log(4);\n/*" + strings.Repeat("a long comment\n", 210_000) + "*/\n", "built/tracked.js": "log(5);\n",
		"other.min.js": strings.Repeat("f(1);", 5000),
	}, "ast-grep", "git")
	commit(env, ".")
	env.Write(".gitignore", "built\n")
	client := serve(t, env)
	const search = `{"pattern":"log($A)","language":"javascript"}`
	testenv.Want(t, client.Call("ast_grep_search", search), `"matchCount":5,`, `"file":"latin.js"`, `"exact":true`)
	env.Write("bundle.js", strings.Repeat("log(6);", 5000))
	testenv.Want(t, client.Call("ast_grep_search", search), `"matchCount":5,`, `"exact":false`, "not searched: bundle.js")
	client.Call("ast_grep_replace", `{"pattern":"log($A)","replacement":"say($A)","language":"javascript","path":"latin.js","dryRun":false}`)
	testenv.Want(t, env.Read("latin.js"), "// \xe9\nsay(1);\n")
	env.Write("latin.js", "log('\xe9');\n")
	testenv.Want(t, client.Fail("ast_grep_replace", `{"pattern":"log($A)","replacement":"say($A)","language":"javascript","path":"latin.js"}`), "not UTF-8")
}

func TestANameThatNoParserSeesDefinedIsNotDenied(t *testing.T) {
	t.Parallel()
	client := serve(t, newEnv(t, map[string]string{"a.js": "['get', 'post'].forEach((verb) => { app[verb] = () => {}; });\n"}))
	testenv.Want(t, client.Call("lsp_workspace_symbols", `{"query":"post"}`), `"resultCount":0,`, `"exact":false`, "a.js:1")
	testenv.Want(t, client.Fail("lsp_definition", `{"symbol":"post"}`), "a.js:1")
}
