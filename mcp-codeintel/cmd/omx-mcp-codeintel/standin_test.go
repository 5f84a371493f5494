//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"omx/shared/testenv"
)

// replayScript is a language server that gives the answers in answers.json, by method.
const replayScript = `import json, sys
while header := sys.stdin.buffer.readline():
    while sys.stdin.buffer.readline().strip(): pass
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    if "id" not in message: continue
    if message["method"] == "initialize":
        assert "rename" in message["params"]["capabilities"]["workspace"]["workspaceEdit"]["resourceOperations"]
    result = json.load(open(sys.argv[1])).get(message["method"], {})
    body = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n" % len(body) + body)
    sys.stdout.buffer.flush()
`

func TestLinksSpansAndFileOperationsOfOtherServers(t *testing.T) {
	t.Parallel()
	const cart, user = "public class Cart {}\n", "class Main { Cart cart; }\n"
	env := newEnv(t, map[string]string{"Cart.java": cart, "Main.java": user, "../server.py": replayScript})
	python, err := exec.Command(testenv.Require(t, "python3"), "-c", "import sys; print(sys.executable, end='')").Output() // not a launcher
	testenv.Must(t, err)
	configure(env, fmt.Sprintf("[code_intel.servers.java]\ncommand = [%q, %q, %q]\nextensions = [\".java\"]\n",
		python, env.Path("../server.py"), env.Path("../answers.json")))
	span := func(start int) string {
		return fmt.Sprintf(`{"start":{"line":0,"character":%d},"end":{"line":0,"character":%d}}`, start, start+len("Cart"))
	}
	edit := func(file string, start int) string {
		return fmt.Sprintf(`{"textDocument":{"uri":"ROOT/%s"},"edits":[{"range":%s,"newText":"Basket"}]}`, file, span(start))
	}
	const move = `{"kind":"rename","oldUri":"ROOT/Cart.java","newUri":"ROOT/Basket.java"}`
	answer := func(changes ...string) {
		env.Write("../answers.json", strings.ReplaceAll(fmt.Sprintf(
			`{"textDocument/definition":[{"targetUri":"ROOT/Cart.java","targetRange":%s,"targetSelectionRange":%s}],"textDocument/rename":{"documentChanges":[%s]}}`,
			span(0), span(13), strings.Join(changes, ",")), "ROOT", "file://"+env.Project))
	}
	const rename = `{"symbol":"Cart","newName":"Basket","dryRun":false}`
	answer(edit("Cart.java", 13), edit("Main.java", 11), move)
	client := serve(t, env)
	testenv.Want(t, client.Call("lsp_definition", `{"file":"Main.java","line":1,"character":14}`), `"name":"Cart","kind":"class","file":"Cart.java"`, `"exact":true`)
	testenv.Want(t, client.Fail("lsp_rename", rename), "Main.java:1 where Cart does not stand")

	// The file is edited under its new name.
	answer(edit("Main.java", 13), move, edit("Basket.java", 13))
	env.Write("Basket.java", "// taken\n")
	testenv.Want(t, client.Fail("lsp_rename", rename), "Basket.java, which exists", "nothing was changed")
	if env.Read("Cart.java") != cart || env.Read("Main.java") != user {
		t.Fatal("a refused rename wrote")
	}
	remove(t, env, "Basket.java")
	testenv.Want(t, client.Call("lsp_rename", rename), `"fileOperations":[{"kind":"rename","file":"Cart.java","to":"Basket.java"}]`, `"exact":true`)
	testenv.Want(t, env.Read("Basket.java")+env.Read("Main.java"), "class Basket {}", "Basket cart")
	if _, err := os.Stat(env.Path("Cart.java")); err == nil {
		t.Error("the old file is left")
	}
}
