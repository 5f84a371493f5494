//go:build unix

package mcpserver

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

type greeting struct {
	Name string `json:"name"`
}

func (g greeting) Print(w io.Writer) error {
	_, err := fmt.Fprintln(w, "hello", g.Name)
	return err
}

func TestOnlyCodexGetsPlainTextAndOnlyFromToolsThatOfferIt(t *testing.T) {
	greet := func(context.Context, *Call, struct{}) (greeting, error) { return greeting{"you"}, nil }
	server := &Server{Tools: []Tool{NewTool(Spec{Name: "plain", PlainForCodex: true}, greet), NewTool(Spec{Name: "json"}, greet)}}
	const asText, asJSON = `"text":"hello you"`, `"text":"{\"name\":\"you\"}"`
	for _, c := range []struct{ client, tool, meta, want string }{
		{"codex-mcp-client", "plain", `{}`, asText},
		{"other", "plain", `{"sessionId":"s"}`, asText},
		{"other", "plain", `{}`, asJSON},
		{"codex-mcp-client", "json", `{"sessionId":"s"}`, asJSON},
	} {
		input := strings.Replace(hello, `"name":"t"`, `"name":"`+c.client+`"`, 1) + call(1, c.tool, `{},"_meta":`+c.meta)
		var out bytes.Buffer
		if err := server.Serve(t.Context(), strings.NewReader(input), &out); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), c.want) {
			t.Errorf("%+v got %s", c, &out)
		}
	}
}

func TestClosingTheOutputCancelsARunningCall(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	started, cancelled := make(chan struct{}), make(chan struct{})
	server := &Server{Tools: []Tool{NewTool(Spec{Name: "scan"}, func(ctx context.Context, _ *Call, _ struct{}) (any, error) {
		close(started)
		<-ctx.Done()
		close(cancelled)
		return nil, ctx.Err()
	})}}
	served := make(chan struct{})
	go func() {
		_ = server.Serve(t.Context(), strings.NewReader(hello+call(1, "scan", `{}`)), writer) // its last write fails
		close(served)
	}()
	<-started
	reader.Close()
	<-cancelled
	<-served
}
