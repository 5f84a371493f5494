//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
)

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"0"}}}` + "\n"

func TestRepliesArriveAfterTheInputEnds(t *testing.T) {
	env := testenv.New(t, binDir)
	server := env.Command("omx-mcp-state")
	server.Stdin = strings.NewReader(initialize +
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"state_write","arguments":{"mode":"team","active":true}}}`)
	output, err := server.Output()
	if err != nil {
		t.Fatal(err)
	}
	testenv.Want(t, string(output), `"name":"omx-state"`, `\"success\":true`)
	testenv.Want(t, env.Read(".omx/state/team-state.json"), `"active": true`)
}

func TestServerEndsWithItsParentThoughStdinStaysOpen(t *testing.T) {
	stdin, toServer := pipe(t)
	fromServer, stdout := pipe(t)
	parent := testenv.New(t, binDir).Command("sh", "-c", "omx-mcp-state; true")
	parent.Stdin, parent.Stdout = stdin, stdout
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	stdout.Close()
	fmt.Fprint(toServer, initialize)
	if _, err := bufio.NewReader(fromServer).ReadString('\n'); err != nil {
		t.Fatal(err)
	}

	_ = parent.Process.Kill()
	_ = parent.Wait()
	_ = fromServer.SetReadDeadline(time.Now().Add(2 * time.Second))
	if _, err := io.ReadAll(fromServer); err != nil {
		t.Errorf("the server outlived its parent: %v", err)
	}
}

func TestASecondServerLeavesTheFirstAlone(t *testing.T) {
	env := testenv.New(t, binDir)
	first, second := serve(t, env), serve(t, env)
	second.Call("state_write", `{"mode":"team","active":true}`)
	second.Close()
	testenv.Want(t, first.Call("state_list_active", `{}`), `["team"]`)
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}
