//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/testenv"
)

func TestGoRenameReachesOtherBuilds(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"go.mod":       "module demo\n\ngo 1.26\n",
		"a.go":         "package demo\n\nfunc Run() { open() }\n",
		"a_other.go":   "//go:build !windows\n\npackage demo\n\nfunc open() {}\n",
		"a_windows.go": "package demo\n\ntype job struct{ Run int }\n\nfunc open() { Run() }\n",
		"tagged.go":    "//go:build slow\n\npackage demo\n\nfunc init() { Run() }\n",
		"tool/go.mod":  "module tool\n\ngo 1.26\n\nrequire demo v0.0.0\n\nreplace demo => ../\n",
		"tool/tool.go": "package tool\n\nimport \"demo\"\n\nfunc init() { demo.Run() }\n",
	}, "go", "gopls")
	client := serve(t, env)
	const rename = `{"file":"a.go","symbol":"Run","newName":"Start","dryRun":false}`
	testenv.Want(t, client.Call("lsp_find_references", `{"file":"a.go","symbol":"Run"}`), `"exact":false`, `"referenceCount":3,`, "tagged.go:5")
	testenv.Want(t, client.Fail("lsp_rename", rename), "nothing was changed", "tagged.go")
	remove(t, env, "tagged.go")
	testenv.Want(t, client.Call("lsp_rename", rename), `"fileCount":3,"editCount":3,`, `"exact":true`)
	testenv.Want(t, client.Call("lsp_rename", `{"file":"a_other.go","symbol":"open","newName":"begin","dryRun":false}`), `"fileCount":3,`)
	testenv.Want(t, env.Read("a_windows.go"), "struct{ Run int }", "func begin() { Start() }")
	testenv.Want(t, env.Read("tool/tool.go"), "demo.Start()")
}

func TestGoPackageRenameMovesItsFolder(t *testing.T) {
	t.Parallel()
	s := samples()[0]
	env := newEnv(t, s.files, s.programs...)
	client := serve(t, env)
	client.Call("lsp_rename", `{"file":"shop/shop.go","line":1,"symbol":"shop","newName":"store","dryRun":false}`)
	testenv.Want(t, env.Read("store/shop.go")+env.Read("main.go"), "package store", `"demo/store"`, "store.Price(2)")
	testenv.Want(t, diagnostics(client, "main.go"), clean)
}

func TestScriptRenameGoesThroughExports(t *testing.T) {
	t.Parallel()
	renameThroughExports(t, "tsc", "node")
}

func renameThroughExports(t *testing.T, programs ...string) {
	files := map[string]string{
		"tsconfig.json": "{}",
		"a.ts":          "export function $old() {}\nexport const all = { $old };\n",
		"inner.ts":      "export { $old } from './a';\n",
		"index.ts":      "export { $old } from './inner';\n",
		"use.ts":        "import * as all from './index';\nimport { $old } from './index';\nall.$old();\n$old();\n",
	}
	env := newEnv(t, files, programs...)
	testenv.Want(t, serve(t, env).Call("lsp_rename", `{"file":"use.ts","line":4,"character":2,"newName":"fresh","dryRun":false}`), `"fileCount":4,`)
	for name, before := range files {
		expected := strings.Replace(strings.ReplaceAll(before, "$old", "fresh"), "= { fresh }", "= { $old: fresh }", 1)
		if got := env.Read(name); got != expected {
			t.Errorf("%s became %q", name, got)
		}
	}
}

func TestReferencesGoThroughCommonJS(t *testing.T) {
	t.Parallel()
	client := serve(t, newEnv(t, map[string]string{
		"sum.js":   "function add() {}\nmodule.exports = { add };\n",
		"use.js":   "const { add } = require('./sum');\nconst sum = require('./sum');\nadd();\nsum.add();\n",
		"other.js": "const own = { add() {} };\nown.add();\n",
	}, "tsc", "node"))
	testenv.Want(t, client.Call("lsp_workspace_symbols", `{"query":"sum"}`), `"resultCount":0,`)
	for _, pointer := range []string{`{"symbol":"sum.add"}`, `{"file":"use.js","line":3,"symbol":"add"}`} {
		testenv.Want(t, client.Call("lsp_find_references", pointer), `"referenceCount":5,`, `"exact":true`)
	}
	testenv.Want(t, client.Call("lsp_callers", `{"symbol":"sum.add"}`), `"callCount":2,`, `"exact":true`)
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"sum.add","newName":"plus"}`), `"fileCount":1,`, "{ add: plus }", `"exact":true`)
}

func TestInstalledPackagesShowInTheNextCall(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"web/tsconfig.json": "{}", "web/a.ts": "export { x } from 'dep';\n",
		"app/pyproject.toml": "", "app/a.py": "import dep\n",
	}, "tsc", "node", "pyright-langserver")
	if output, err := exec.Command(testenv.Require(t, "python3"), "-m", "venv", "--without-pip", env.Path("venv")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	packages, _ := filepath.Glob(env.Path("venv/lib/*/site-packages"))
	client := serve(t, env)
	for file, installed := range map[string][2]string{
		"web/a.ts": {"web/node_modules/dep/index.d.ts", "export const x: number;\n"},
		"app/a.py": {filepath.Join(packages[0], "dep.py"), "x = 1\n"},
	} {
		testenv.Want(t, diagnostics(client, file), `"diagnosticCount":1,`)
		env.Write(installed[0], installed[1])
		testenv.Want(t, diagnostics(client, file), clean)
	}
}

func TestDownloadedModuleShowsInTheNextCall(t *testing.T) {
	t.Parallel()
	const manifest, versions = "module example.test/Dep\n", "../proxy/example.test/!dep/@v/"
	env := newEnv(t, map[string]string{
		"go.mod":                "module demo\n\ngo 1.26\n\nrequire example.test/Dep v1.0.0\n",
		"a.go":                  "package demo\n\nimport _ \"example.test/Dep/sub\"\n",
		"b.go":                  "package demo\n\nimport _ \"example.test/Dep/absent\"\n",
		versions + "v1.0.0.mod": manifest, versions + "v1.0.0.info": `{"Version":"v1.0.0"}`,
	}, "go", "gopls")
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string]string{"go.mod": manifest, "sub/sub.go": "package sub\n"} {
		w, _ := archive.Create("example.test/Dep@v1.0.0/" + name) // a buffer takes all
		_, _ = w.Write([]byte(content))
	}
	archive.Close()
	env.Write(versions+"v1.0.0.zip", packed.String())
	download := func(cache string) {
		env.Run("/usr/bin/env", "GOPROXY=file://"+env.Path("../proxy"), "GONOSUMDB=*", "GOFLAGS=-modcacherw", "GOMODCACHE="+env.Path(cache),
			"go", "mod", "download", "example.test/Dep")
	}
	download("../elsewhere") // which writes go.sum
	env.Vars = append(env.Vars, "GOMODCACHE="+env.Path("../modules"))
	client := serve(t, env)
	testenv.Want(t, diagnostics(client, "a.go"), "could not import")
	download("../modules")
	testenv.Want(t, diagnostics(client, "a.go"), clean, `"backend":"gopls"`)
	testenv.Want(t, diagnostics(client, "b.go"), "could not import", `"backend":"gopls"`)
}

func TestUncheckedJavaScriptIsNotClean(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{"a.js": "missing();\n"}, "tsc", "node")
	client := serve(t, env)
	testenv.Want(t, diagnostics(client, "a.js"), `"status":"syntax_only","command"`, "checkJs")
	env.Write("jsconfig.json", `{"compilerOptions": {"checkJs" : true}}`)
	testenv.Want(t, diagnostics(client, "a.js"), `"status":"checked","diagnosticCount":1,`)
}

func TestClangdWithoutCompileCommands(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"include/shop/cart.hpp": "namespace shop { struct Cart { int Total(); }; }\n",
		"lib/cart.cpp":          "#include \"shop/cart.hpp\"\nnamespace shop { int Cart::Total() { return 1; } }\n",
	}, "clangd")
	client := serve(t, env)
	const total = `{"file":"lib/cart.cpp","symbol":"Total"}`
	testenv.Want(t, client.Call("lsp_find_references", total), `"referenceCount":2,`, `"backend":"clangd","exact":true`)

	// Without the header, clangd would answer about the namespace.
	replaceIn(env, "lib/cart.cpp", "shop/cart.hpp", "elsewhere.hpp")
	testenv.Want(t, client.Call("lsp_find_references", total), `"referenceCount":2,`, `"backend":"identifiers"`, "elsewhere.hpp")
	testenv.Want(t, client.Fail("lsp_rename", `{"file":"lib/cart.cpp","symbol":"Total","newName":"Sum"}`), "compile_commands.json")
	testenv.Want(t, diagnostics(client, "lib/cart.cpp"), `"status":"unconfirmed"`, "pp_file_not_found")
}

func TestUsesThatNoServerReadsAreNotPassedOver(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"lib/pyproject.toml":       "",
		"lib/src/shop/__init__.py": "",
		"lib/src/shop/cart.py":     "def price(): pass\ndef tax(): pass\n",
		"app/main.py":              "from shop.cart import price\nprice()\n",
		"app/other.py":             "def run(tax): return tax\n",
		"tsconfig.json":            "{}",
		"sum.ts":                   "export function add() {}\nexport function sub() {}\n",
		"Cart.vue":                 "<script setup>\nimport { add } from './sum'\nadd()\n</script>\n",
	}, "pyright-langserver", "tsc", "node", "git")
	env.Run("git", "init", "-q")
	client := serve(t, env)
	testenv.Want(t, client.Call("lsp_find_references", `{"symbol":"price"}`), `"referenceCount":3,`, "app/main.py", `"exact":true`)
	testenv.Want(t, client.Call("lsp_find_references", `{"symbol":"add"}`), `"exact":false`, "Cart.vue:2")
	testenv.Want(t, client.Fail("lsp_rename", `{"symbol":"add","newName":"other","dryRun":false}`), "Cart.vue:2")
	for _, symbol := range []string{"tax", "sub"} {
		testenv.Want(t, client.Call("lsp_find_references", `{"symbol":"`+symbol+`"}`), `"exact":true`)
	}
}

func TestUsesInFilesThatTheConfigurationLeavesOut(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"tsconfig.json":      `{"include":["src"]}`,
		"src/sum.ts":         "export function add() {}\n",
		"src/old.js":         "import { add } from './sum'\nadd()\n",
		"tests/sum.test.ts":  "import { add } from '../src/sum'\nadd()\n",
		"pyproject.toml":     "[tool.pyright]\ninclude = [\"shop\"]\n",
		"shop/cart.py":       "def price(): pass\n",
		"tests/test_cart.py": "from shop.cart import price\nprice()\n",
		"src/cube.h":         "int cube(int);\n",
		"src/cube.c":         "#include \"cube.h\"\nint cube(int x) { return x * x * x; }\n",
		"tests/main.c":       "#include \"../src/cube.h\"\nint main(void) { return cube(0); }\n",
	}, "pyright-langserver", "tsc", "node", "clangd")
	env.Write("compile_commands.json", `[{"directory":"`+env.Project+`","command":"cc -c src/cube.c","file":"src/cube.c"}]`)
	client := serve(t, env)
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"cube","newName":"third"}`), `"editCount":3,`, `"exact":true`)
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"add","newName":"plus"}`), `"editCount":5,`, `"exact":true`)
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"price","newName":"cost"}`), `"editCount":3,`, `"exact":true`)
}

func TestPythonRenameKeepsOverridesTogether(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"base.py": "class Shape[T]:\n    def area(self): pass\n\nclass Middle(Shape[int]): pass\n",
		"kinds.py": `import base
from base import Shape as Form

class Field:
    def area(self): pass  # unrelated

class Square(
    base.Middle,  # a comment (with Field
):
    def area(self): return super().area()

class Plot(Form[Field]):
    def area(self): pass

Square().area(), Plot().area()
Field().area()  # unrelated
`,
	}
	for _, symbol := range []string{"Shape.area", "Square.area"} {
		env := newEnv(t, files, "pyright-langserver", "node")
		testenv.Want(t, serve(t, env).Call("lsp_rename", `{"symbol":"`+symbol+`","newName":"size","dryRun":false}`), `"editCount":6,`, `"exact":true`)
		for line := range strings.Lines(env.Read("base.py") + env.Read("kinds.py")) {
			if strings.Contains(line, "area") != strings.Contains(line, "unrelated") {
				t.Errorf("renaming %s left %s", symbol, line)
			}
		}
	}
}
