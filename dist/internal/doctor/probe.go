package doctor

import (
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The messages with which Codex opens a session. They are spelled out because linking
// the MCP SDK for them would slow every command that omx hands over.
const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
		`"capabilities":{},"clientInfo":{"name":"omx-doctor","version":"1"}}}` + "\n"
	askTools = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
		`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}` + "\n"

	maxReplyBytes = 4 << 20
)

type reply struct {
	Method string `json:"method"` // set on the server's own messages, which are no replies
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
	Result struct {
		Tools []struct {
			Name string `json:"name"`
		} `json:"tools"`
	} `json:"result"`
}

// askForTools starts a server, lists its tools and stops it. The context of cmd bounds the wait.
func askForTools(cmd *exec.Cmd) ([]string, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Cancel = func() error {
		stdout.Close() // a child of the server may be holding the other end
		return cmd.Process.Kill()
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer func() {
		stdin.Close()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()

	replies := jsontext.NewDecoder(io.LimitReader(stdout, maxReplyBytes))
	if _, err := exchange(stdin, replies, initialize); err != nil {
		return nil, err
	}
	listed, err := exchange(stdin, replies, askTools)
	var names []string
	for _, tool := range listed.Result.Tools {
		names = append(names, tool.Name)
	}
	return names, err
}

func exchange(server io.Writer, replies *jsontext.Decoder, request string) (reply, error) {
	_, _ = io.WriteString(server, request) // a server that has ended shows as the end of its replies
	for {
		var r reply
		switch err := json.UnmarshalDecode(replies, &r); {
		case errors.Is(err, io.EOF):
			return r, errors.New("it ended without answering")
		case err != nil:
			return r, fmt.Errorf("its answer is not MCP: %w", err)
		case r.Error != nil:
			return r, errors.New(r.Error.Message)
		case r.Method == "":
			return r, nil
		}
	}
}
