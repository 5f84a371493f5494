//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"omx/shared/testenv"
)

// sample is a project in which "user" calls the function Price of "library".
type sample struct {
	backend       string
	programs      []string
	library, user string
	files         map[string]string
	good, bad     string    // Price's parameter as the user needs it, and as it breaks the user
	added         [2]string // a further file that calls Price
	implemented   string    // a symbol with an implementation, if the server finds those
}

func samples() []sample {
	return []sample{{
		backend: "gopls", programs: []string{"gopls", "go"}, library: "shop/shop.go", user: "main.go",
		files: map[string]string{
			"go.mod": "module demo\n\ngo 1.26\n",
			"shop/shop.go": "package shop\n\n// Price is in cents.\nfunc Price(count int) int { return 1 }\n\n" +
				"type Payer interface{ Pay() }\n\ntype Card struct{}\n\nfunc (Card) Pay() {}\n",
			"main.go": "package main\n\nimport \"demo/shop\"\n\nfunc main() {\n\tprintln(\"한글😀 Price\", shop.Price(2))\n}\n",
		},
		good: "count int", bad: "count string", implemented: "Payer.Pay",
		added: [2]string{"more/more.go", "package more\n\nimport \"demo/shop\"\n\nvar Total = shop.Price(3)\n"},
	}, {
		backend: "typescript", programs: []string{"tsc", "node"}, library: "web/shop.ts", user: "web/main.ts",
		files: map[string]string{
			"web/shop.ts": "/** Price is in cents. */\nexport function Price(count: number): number { return 1; }\n" +
				"export interface Payer {\n  pay(): void;\n}\nexport class Card implements Payer { pay() {} }\n",
			"web/main.ts": "import * as shop from './shop';\n\nexport function main() {\n  return ['한글😀 Price', shop.Price(2)];\n}\n",
		},
		good: "count: number", bad: "count: string", implemented: "Payer.pay",
		added: [2]string{"web/more/more.ts", "import * as shop from '../shop';\nexport const total = shop.Price(3);\n"},
	}, {
		backend: "pyright", programs: []string{"pyright-langserver", "node"}, library: "store.py", user: "app.py",
		files: map[string]string{
			"store.py": "def Price(count: int) -> int:\n    \"\"\"Is in cents.\"\"\"\n    return 1\n",
			"app.py":   "import store\n\n\ndef main():\n    print('한글😀 Price', store.Price(2))\n",
		},
		good: "count: int", bad: "count: str",
		added: [2]string{"more.py", "import store\n\ntotal = store.Price(3)\n"},
	}, {
		backend: "clangd", programs: []string{"clangd"}, library: "native/shop.hpp", user: "native/main.cpp",
		files: map[string]string{
			"native/shop.hpp": "// Is in cents.\ninline int Price(int count) { return 1; }\n",
			"native/main.cpp": "#include \"shop.hpp\"\n\nint main() {\n  return sizeof(\"한글😀 Price\") + Price(2);\n}\n",
		},
		good: "int count", bad: "char *count",
		added: [2]string{"native/more.cpp", "#include \"shop.hpp\"\nint total() { return Price(3); }\n"},
	}}
}

func TestLanguageServers(t *testing.T) {
	for _, s := range samples() {
		t.Run(s.backend, func(t *testing.T) {
			t.Parallel()
			exercise(t, newEnv(t, s.files, s.programs...), s)
		})
	}
}

func exercise(t *testing.T, env *testenv.Env, s sample) {
	env.Write(s.user, "\ufeff"+strings.ReplaceAll(s.files[s.user], "\n", "\r\n"))
	client := serve(t, env)
	exact := fmt.Sprintf(`"backend":%q,"exact":true`, s.backend)
	references := func() string { return client.Call("lsp_find_references", `{"symbol":"Price"}`) }

	// The very first call looks across files.
	testenv.Want(t, references(), `"referenceCount":2,`, s.user, exact)

	// Columns count UTF-16 units, whatever the line ends.
	use := decode[struct {
		References []struct {
			Line      int `json:"line"`
			Character int `json:"character"`
		} `json:"references"`
	}](t, client.Call("lsp_find_references", `{"symbol":"Price","includeDeclaration":false}`)).References[0]
	at := fmt.Sprintf(`{"file":%q,"line":%d,"character":%d}`, s.user, use.Line, use.Character)
	testenv.Want(t, client.Call("lsp_hover", at), `"word":"Price"`, "in cents", exact)
	testenv.Want(t, client.Call("lsp_definition", at), `"file":"`+s.library, "in cents", s.good, exact)
	testenv.Want(t, client.Call("lsp_callers", `{"symbol":"Price"}`), `"callCount":1,`, `"caller":"main"`, exact)
	if s.implemented != "" {
		testenv.Want(t, client.Call("lsp_implementations", fmt.Sprintf(`{"symbol":%q}`, s.implemented)), `"implementationCount":1,`, "Card", exact)
	}

	// An edit to another file shows in the very next call, and so does its undoing.
	testenv.Want(t, diagnostics(client, s.user), clean)
	for range 2 {
		replaceIn(env, s.library, s.good, s.bad)
		testenv.Want(t, diagnostics(client, s.user), `"status":"checked"`, `"severity":"error"`, fmt.Sprintf(`"line":%d,`, use.Line))
		replaceIn(env, s.library, s.bad, s.good)
		testenv.Want(t, diagnostics(client, s.user), clean)
	}

	// So do new and deleted files.
	env.Write(s.added[0], s.added[1])
	testenv.Want(t, references(), `"referenceCount":3,`, exact)
	remove(t, env, s.added[0])
	testenv.Want(t, references(), `"referenceCount":2,`, exact)
	remove(t, env, s.library)
	if got := diagnostics(client, s.user); strings.Contains(got, clean) {
		t.Errorf("clean without its library: %s", got)
	}
	env.Write(s.library, s.files[s.library])
	testenv.Want(t, diagnostics(client, s.user), clean)

	before := env.Read(s.user)
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"Price","newName":"Cost"}`), `"dryRun":true,"fileCount":2,`, `Cost(2)`)
	if env.Read(s.user) != before {
		t.Fatal("the dry run wrote")
	}
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"Price","newName":"Cost","dryRun":false}`), `"dryRun":false,"fileCount":2,`)
	if got := env.Read(s.user); got != strings.Replace(before, "Price(2)", "Cost(2)", 1) {
		t.Errorf("after the rename: %q", got)
	}
	testenv.Want(t, diagnostics(client, s.user), clean)
}

func remove(t *testing.T, env *testenv.Env, file string) {
	t.Helper()
	if err := os.Remove(env.Path(file)); err != nil {
		t.Fatal(err)
	}
}

func TestMixedProject(t *testing.T) {
	for name, programs := range map[string][]string{
		"servers":  {"go", "gopls", "node", "tsc", "pyright-langserver"},
		"checkers": {"go", "node", "tsc", "pyright"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mixed, files := samples()[:3], map[string]string{}
			for _, s := range mixed {
				maps.Copy(files, s.files)
			}
			env := newEnv(t, files, programs...)
			client := serve(t, env)
			whole := `{"directory":".","strategy":"auto"}`
			if name == "checkers" {
				whole = `{"directory":".","strategy":"tsc"}`
			}
			for _, s := range mixed {
				replaceIn(env, s.user, "Price(2)", `Price("two")`)
			}
			testenv.Want(t, client.Call("lsp_diagnostics_directory", whole), `"totalErrors":3,`, `"main.go":[`, `"web/main.ts":[`, `"app.py":[`, `"TS2345"`)
			for _, s := range mixed {
				replaceIn(env, s.user, `Price("two")`, "Price(2)")
			}
			testenv.Want(t, client.Call("lsp_diagnostics_directory", whole), `"status":"checked","totalErrors":0,`, `"filesChecked":6,`, `"exact":true`)
		})
	}
}
