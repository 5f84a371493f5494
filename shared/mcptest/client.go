// Package mcptest is a plain MCP client for tests, which talks to a server's real process.
package mcptest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/jsondoc"
)

// Client is a session with one server.
type Client struct {
	Cmd  *exec.Cmd
	Meta string // the _meta object of each call, as JSON

	t      testing.TB
	in     io.WriteCloser
	out    *bufio.Reader
	lastID int
}

// Reply is the text that a tool answered with.
type Reply struct {
	Text    string
	IsError bool
}

// Start runs cmd and initializes a session, which ends with the test.
func Start(t testing.TB, cmd *exec.Cmd) *Client {
	t.Helper()
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c := &Client{Cmd: cmd, Meta: "{}", t: t, in: in, out: bufio.NewReader(out)}
	t.Cleanup(c.Close)
	const hello = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"0"}}`
	if _, err := c.Request("initialize", hello); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

// Close ends the server's input and waits for it to exit.
func (c *Client) Close() {
	c.in.Close()
	_ = c.Cmd.Wait() // a test may have killed it
}

// Request sends a request and returns its result. Notifications are passed over.
func (c *Client) Request(method, params string) (jsontext.Value, error) {
	c.lastID++
	compact, err := jsondoc.Marshal(jsontext.Value(params))
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(c.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.lastID, method, compact); err != nil {
		return nil, err
	}
	for {
		line, err := c.out.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("waiting for the reply to %s: %w", method, err)
		}
		var response struct {
			ID     int            `json:"id"`
			Result jsontext.Value `json:"result"`
			Error  jsontext.Value `json:"error"`
		}
		if err := jsondoc.Unmarshal(line, &response); err != nil {
			return nil, err
		}
		if response.Error != nil {
			return nil, fmt.Errorf("%s: %s", method, response.Error)
		}
		if response.ID == c.lastID {
			return response.Result, nil
		}
	}
}

// Try calls a tool with arguments in JSON. The error is the connection's, not the tool's.
func (c *Client) Try(tool, arguments string) (Reply, error) {
	raw, err := c.Request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s,"_meta":%s}`, tool, arguments, c.Meta))
	if err != nil {
		return Reply{}, err
	}
	var result struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		IsError bool `json:"isError"`
	}
	if err := jsondoc.Unmarshal(raw, &result); err != nil || len(result.Content) != 1 {
		return Reply{}, fmt.Errorf("%s: want one text item, got %s", tool, raw)
	}
	return Reply{result.Content[0].Text, result.IsError}, nil
}

// Call calls a tool that has to succeed, and returns its text.
func (c *Client) Call(tool, arguments string) string {
	c.t.Helper()
	return c.expect(tool, arguments, false)
}

// Fail calls a tool that has to answer with an error, and returns its text.
func (c *Client) Fail(tool, arguments string) string {
	c.t.Helper()
	return c.expect(tool, arguments, true)
}

func (c *Client) expect(tool, arguments string, isError bool) string {
	c.t.Helper()
	reply, err := c.Try(tool, arguments)
	if err != nil {
		c.t.Fatal(err)
	}
	if reply.IsError != isError {
		c.t.Fatalf("%s %.200s: isError is %v: %.2000s", tool, arguments, reply.IsError, reply.Text)
	}
	return reply.Text
}
