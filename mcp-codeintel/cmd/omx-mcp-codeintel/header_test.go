//go:build unix

package main

import (
	"testing"

	"omx/shared/testenv"
)

func TestHeadersAreReadInTheLanguageOfTheirSources(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{
		"c/square.h":    "int square(int new);\n",
		"c/impl.c":      "#include \"square.h\"\nint square(int x) { return x * x; }\n",
		"c/main.c":      "#include \"square.h\"\nint main(void) { return square(2); }\n",
		"cpp/cart.h":    "namespace shop { int total(); }\n",
		"cpp/cart.cpp":  "#include \"cart.h\"\nint shop::total() { return 1; }\n",
		"both/api.h":    "int cube(int);\n",
		"both/impl.c":   "#include \"api.h\"\nint cube(int x) { return x * x * x; }\n",
		"both/other.cc": "int other() { return 0; }\n",
	}, "clangd")
	client := serve(t, env)
	for _, file := range []string{"c/square.h", "c/main.c"} {
		testenv.Want(t, client.Call("lsp_rename", `{"file":"`+file+`","symbol":"square","newName":"sq"}`), `"fileCount":3,`, `"exact":true`)
	}
	testenv.Want(t, client.Call("lsp_find_references", `{"symbol":"total"}`), `"referenceCount":2,`, `"exact":true`)
	for _, file := range []string{"c/square.h", "cpp/cart.h"} {
		testenv.Want(t, diagnostics(client, file), `"status":"checked","diagnosticCount":0,`)
	}
	testenv.Want(t, client.Fail("lsp_rename", `{"file":"both/impl.c","symbol":"cube","newName":"cb","dryRun":false}`), "both/api.h", "compile_commands.json")
}
