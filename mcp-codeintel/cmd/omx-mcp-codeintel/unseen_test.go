//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"omx/shared/mcptest"
	"omx/shared/testenv"
)

// wantUnseen checks the places that a rename says it leaves. With none, it has to be exact.
func wantUnseen(t *testing.T, client *mcptest.Client, pointer, places string) {
	t.Helper()
	want := `"exact":true`
	if places != "" {
		want = "): " + places + `"`
	}
	testenv.Want(t, client.Call("lsp_rename", `{`+pointer+`,"newName":"Other"}`), want)
}

func TestCodeThatThePreprocessorTurnsOff(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"a.h": "#ifndef A_H\n#define A_H\nint price(int);\nint tax(void);\nstruct box { int size; };\nstruct bag { int size; };\n" +
			"#define TWICE(size) (price(size) * 2)\n#define LAST (count - 1)\n#endif\n",
		"a.c": `#include "a.h"
#ifdef OTHER_SYSTEM
#include "other.h"
int price(int n) { return 2; }
#else
int price(int n) { return n; }
#endif
static int use(struct box *b) {
  int total = b->size;
#if 0
  total += b->size;
#endif
  return total;
}
int last(int count) { int total = LAST; return total; }
`,
		"b.c":     "#include \"a.h\"\n#if 0\nstatic int use(void) { return 0; }\n#endif\n#if 1\nint f(struct bag *b) { return b->size; }\n#endif\n",
		"other.h": "#include \"a.h\"\nstatic int due(void) { return tax(); }\n",
	}, "clangd")
	env.Write("compile_commands.json", fmt.Sprintf(
		`[{"directory":%[1]q,"command":"cc -c a.c","file":"a.c"},{"directory":%[1]q,"command":"cc -c b.c","file":"b.c"}]`, env.Project))
	client := serve(t, env)
	const price = `"file":"a.c","line":6,"symbol":"price"`
	wantUnseen(t, client, price, "a.c:4, a.h:7")
	wantUnseen(t, client, `"symbol":"box.size"`, "a.c:11")
	wantUnseen(t, client, `"file":"a.c","line":9,"symbol":"total"`, "a.c:11")
	wantUnseen(t, client, `"file":"a.c","line":15,"symbol":"total"`, "")
	wantUnseen(t, client, `"file":"a.c","line":15,"symbol":"count"`, "a.h:8")
	wantUnseen(t, client, `"file":"a.c","symbol":"use"`, "")
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"tax","newName":"duty"}`), `"file":"other.h"`, `"exact":true`)
	testenv.Want(t, client.Call("lsp_find_references", `{`+price+`}`), `"exact":false`, "a.c:4, a.h:7")
	testenv.Want(t, client.Call("lsp_definition", `{"file":"a.c","line":11,"symbol":"size"}`), `"definitionCount":2,`, `"exact":false`)

	const apply = `{` + price + `,"newName":"cost","dryRun":false`
	testenv.Want(t, client.Fail("lsp_rename", apply+`}`), "nothing was changed", "a.c:4, a.h:7", "partial")
	if strings.Contains(env.Read("a.c"), "cost") {
		t.Fatal("the refused rename wrote")
	}
	testenv.Want(t, client.Call("lsp_rename", apply+`,"partial":true}`), `"editCount":2,`, `"exact":false`, "a.c:4, a.h:7")
	testenv.Want(t, env.Read("a.c"), "int price(int n) { return 2; }", "int cost(int n) { return n; }")
}

func TestGoThatNoBuildHereLoads(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"go.mod":               "module demo\n\ngo 1.26\n",
		"shop/shop.go":         "package shop\n\ntype Cart struct{}\n\nfunc (Cart) Total() {}\n\ntype Payer interface{ Pay() }\n\nfunc Price() {}\n\nfunc Tax() {}\n",
		"shop/shop_windows.go": "package shop\n\ntype card struct{}\n\nfunc (card) Pay() {}\n\nvar _ Payer = card{}\n",
		"shop/native.go":       "package shop\n\nimport \"C\"\n\nfunc init() { Price() }\n",
		"mid/mid.go":           "package mid\n\nimport \"demo/shop\"\n\nvar Cart shop.Cart\n",
		"app/app.go":           "package app\n",
		"app/slow.go":          "//go:build slow\n\npackage app\n\nimport \"demo/mid\"\n\nfunc Tax() { mid.Cart.Total() }\n",
	}, "go", "gopls")
	client := serve(t, env)
	wantUnseen(t, client, `"symbol":"Cart.Total"`, "app/slow.go:7")
	wantUnseen(t, client, `"symbol":"Payer.Pay"`, "shop/shop_windows.go:5")
	wantUnseen(t, client, `"symbol":"Price"`, "shop/native.go:5")
	wantUnseen(t, client, `"symbol":"shop.Tax"`, "")
	testenv.Want(t, client.Call("lsp_find_references", `{"symbol":"Cart.Total"}`), `"exact":false`, "app/slow.go")
}

func TestUnreachableAndUntypedUses(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"shop.py": "def price(): pass\nclass Cart:\n    def total(self): pass\n    def __init__(self):\n        self.size = 0\n        self.count = 0\n",
		"old.py":  "import sys\nif sys.version_info < (3, 0):\n    from shop import price\n    price()\n",
		"use.py":  "import shop\ndef show(any):\n    return any.total(), any.price, any.size, shop.Cart().count\n",
		"cart.js": "export class Basket {\n  sum() {}\n  add() {}\n}\nnew Basket().add();\nexport const show = (any) => any.sum();\n" +
			strings.Repeat("globalThis.unknown.sum();\n", 20),
	}, "pyright-langserver", "tsc", "node")
	client := serve(t, env)
	wantUnseen(t, client, `"symbol":"price"`, "old.py:3, old.py:4, use.py:3")
	wantUnseen(t, client, `"symbol":"Cart.total"`, "use.py:3")
	wantUnseen(t, client, `"file":"shop.py","symbol":"size"`, "use.py:3")
	wantUnseen(t, client, `"file":"shop.py","symbol":"count"`, "")
	wantUnseen(t, client, `"symbol":"Basket.add"`, "")
	testenv.Want(t, client.Call("lsp_rename", `{"symbol":"Basket.sum","newName":"other"}`), "): cart.js:6, cart.js:7,", "cart.js:15 and 11 more")
}
