package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omx/shared/jsondoc"
)

// maxMessage is the size of the longest line that a client may send.
const maxMessage = 16 << 20

// connection is a line transport in place of the SDK's, which ends the session
// on a bad line, drops replies at the end of input, and reorders calls.
type connection struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message // closed at the end of input
	answered chan struct{}        // wakes Read after a reply
	closed   chan struct{}
	close    func()
	schedule schedule

	writeMu sync.Mutex
	out     io.Writer
}

func newConnection(in io.Reader, out io.Writer, accessOf func(tool string) access) *connection {
	c := &connection{
		in:       bufio.NewReaderSize(in, 64<<10),
		out:      out,
		messages: make(chan jsonrpc.Message),
		answered: make(chan struct{}, 1),
		closed:   make(chan struct{}),
		schedule: schedule{accessOf: accessOf, running: make(map[jsonrpc.ID]access)},
	}
	c.close = sync.OnceFunc(func() { close(c.closed) })
	return c
}

// Connect implements mcp.Transport.
func (c *connection) Connect(context.Context) (mcp.Connection, error) {
	go c.readLines(c.messages)
	return c, nil
}

// Read hands the SDK the next message that may run. It reports the end of input
// only when every request has its reply.
func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		if request := c.schedule.next(); request != nil {
			return request, nil
		}
		messages := c.messages
		if messages == nil && c.schedule.idle() {
			return nil, io.EOF
		}
		if c.schedule.full() {
			messages = nil
		}
		select {
		case message, ok := <-messages:
			if !ok {
				c.messages = nil
			} else if c.schedule.admit(message) {
				return message, nil
			}
		case <-c.answered:
		case <-c.closed:
			return nil, io.EOF
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Write implements mcp.Connection.
func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	_, err = c.out.Write(append(line, '\n'))
	if response, ok := message.(*jsonrpc.Response); ok {
		c.schedule.finish(response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

// Close implements mcp.Connection.
func (c *connection) Close() error {
	c.close()
	return nil
}

// SessionID implements mcp.Connection.
func (c *connection) SessionID() string { return "" }

func (c *connection) readLines(messages chan<- jsonrpc.Message) {
	defer close(messages)
	for {
		line, err := c.readLine()
		if message := c.decode(line); message != nil {
			select {
			case messages <- message:
			case <-c.closed:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps only the start of a line that is too long, and skips the rest.
func (c *connection) readLine() ([]byte, error) {
	var line []byte
	for {
		chunk, err := c.in.ReadSlice('\n')
		if len(line) <= maxMessage {
			line = append(line, chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode returns the line's message, or answers the line with an error.
func (c *connection) decode(line []byte) jsonrpc.Message {
	if len(line) > maxMessage {
		c.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d bytes", maxMessage))
		return nil
	}
	line = bytes.TrimSpace(line)
	if len(line) == 0 {
		return nil
	}
	if !jsontext.Value(line).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
		c.refuse(line, jsonrpc.CodeParseError, "the line is not valid JSON, or is nested too deeply")
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		c.refuse(line, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
		return nil
	}
	return message
}

// refuse answers a line under its id, if that stands before the trouble, so that
// the client does not wait for its timeout.
func (c *connection) refuse(line []byte, code int, reason string) {
	var start struct {
		ID jsontext.Value `json:"id"`
	}
	_ = jsondoc.Unmarshal(line, &start)
	if kind := start.ID.Kind(); kind != '"' && kind != '0' {
		start.ID = jsontext.Value("null")
	}
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	fmt.Fprintf(c.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", start.ID, code, reason)
}
