package mcpserver

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
)

const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"0"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

type number struct {
	N    int64  `json:"n" required:"true" desc:"A number"`
	Unit string `json:"unit,omitempty" enum:"m,s"`
}

func testServer() *Server {
	var list []int64
	return &Server{Name: "test", Tools: []Tool{
		NewTool(Spec{Name: "add", Effect: Writes, NoProject: true}, func(_ context.Context, _ *Call, in number) (number, error) {
			time.Sleep(time.Duration(in.N%3) * 100 * time.Microsecond)
			list = append(list, in.N)
			return in, nil
		}),
		NewTool(Spec{Name: "list", Hidden: true}, func(context.Context, *Call, struct{}) ([]int64, error) { return list, nil }),
		NewTool(Spec{Name: "panic", Hidden: true}, func(context.Context, *Call, struct{}) (any, error) { panic("oops") }),
		NewTool(Spec{Name: "wait", Hidden: true, Effect: Writes}, func(ctx context.Context, _ *Call, _ struct{}) (any, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}),
	}}
}

// converse sends the lines and ends the input. It returns the replies, less the
// one to initialize, with the quoting of inner JSON removed.
func converse(t testing.TB, lines ...string) string {
	var out bytes.Buffer
	if err := testServer().Serve(t.Context(), strings.NewReader(hello+strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	var replies strings.Builder
	for line := range strings.Lines(out.String()) {
		if !strings.Contains(line, `"serverInfo"`) {
			replies.WriteString(strings.ReplaceAll(line, `\"`, `"`))
		}
	}
	return replies.String()
}

func call(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func TestEachRequestGetsItsReplyAndTheSessionGoesOn(t *testing.T) {
	const ping, pong = `{"jsonrpc":"2.0","id":"last","method":"ping"} ` + "\r", `{"jsonrpc":"2.0","id":"last","result":{}}`
	for _, c := range []struct{ request, reply string }{
		{`{bad`, `"id":null,"error":{"code":-32700`},
		{`{"a":1}`, `"id":null,"error":{"code":-32600`},
		{call(7, "add", `{"n":"`+strings.Repeat("x", maxMessage)+`"}`), `"id":7,"error":{"code":-32600`},
		{call(7, "add", `{"n":`+strings.Repeat("[", 20_000)+`}`), `"id":7,"error":{"code":-32700`},
		{call(1, "nothing", `{}`), `"code":-32602`},
		{call(1, "panic", `{}`), `oops","code":"internal_error"}"}],"isError":true`},
		{call(1, "add", `{"n":9007199254740993,"unit":null}`), `"content":[{"type":"text","text":"{"n":9007199254740993}"}]}`},
		{call(1, "add", `null`), `{"error":"n is required","code":"invalid_input"}`},
		{call(1, "add", `{"n":"3"}`), `n must be of type integer`},
		{call(1, "add", `{"n":1,"unit":"kg"}`), `unit must be one of: m, s`},
		{call(1, "add", `{"n":1,"Unit":"m"}`), `the parameters are: n, unit, workingDirectory`},
		{
			`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
			`"tools":[{"annotations":{"destructiveHint":false,"idempotentHint":false,"openWorldHint":false,"readOnlyHint":false},` +
				`"inputSchema":{"type":"object","properties":{"n":{"type":"integer","description":"A number"},` +
				`"unit":{"type":"string","enum":["m","s"]}},"required":["n"]},"name":"add"}]`,
		},
	} {
		if got := converse(t, c.request, ping); !strings.Contains(got, c.reply) || !strings.Contains(got, pong) {
			t.Errorf("sent %.100s\ngot  %.1000swant %s", c.request, got, c.reply)
		}
	}
}

func TestPipelinedCallsTakeEffectInOrder(t *testing.T) {
	var lines, want []string
	for n := 1; n <= 2*maxWaiting; n++ {
		lines = append(lines, call(n, "add", fmt.Sprintf(`{"n":%d}`, n)))
		want = append(want, fmt.Sprint(n))
	}
	got := converse(t, append(lines, call(9999, "list", `{}`))...)
	if strings.Count(got, "\n") != len(lines)+1 || !strings.Contains(got, "["+strings.Join(want, ",")+"]") {
		t.Errorf("replies are missing, or the order is wrong: …%s", got[max(0, len(got)-3000):])
	}
}

func TestCancellationPassesWaitingCalls(t *testing.T) {
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`
	got := converse(t, call(1, "wait", `{}`), call(2, "add", `{"n":2}`), call(3, "list", `{}`), fmt.Sprintf(cancel, 2), fmt.Sprintf(cancel, 1))
	if !strings.Contains(got, `"id":3,"result":{"content":[{"type":"text","text":"[]"}]`) {
		t.Errorf("the cancelled write ran, or the read did not:\n%s", got)
	}
}

func FuzzServe(f *testing.F) {
	f.Add(call(1, "add", `{"n":1}`))
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "wait") || strings.Contains(line, "listen") {
			t.Skip("these never answer")
		}
		if got := converse(t, line, `{"jsonrpc":"2.0","id":"last","method":"ping"}`); !strings.Contains(got, `"id":"last"`) {
			t.Errorf("the session ended after %q", line)
		}
	})
}
