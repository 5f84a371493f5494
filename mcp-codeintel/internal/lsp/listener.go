package lsp

import (
	"context"
	stdjson "encoding/json"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"omx/shared/jsondoc"
)

// listener takes in what a server says unasked.
type listener struct {
	observe  func(method string, m message)
	settings map[string]jsontext.Value // by section

	mu        sync.Mutex
	changed   chan struct{}   // closed and replaced at each message
	working   map[string]bool // by progress token
	published map[string]publication
}

// publication is the diagnostics that a server pushed for one file.
type publication struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	at          time.Time
}

// message is the parameters that we read, of any method.
type message struct {
	publication
	Token jsontext.Value `json:"token"`
	Value struct {
		Kind string `json:"kind"`
	} `json:"value"`
	Message   string `json:"message"`
	Quiescent bool   `json:"quiescent"`
	Health    string `json:"health"`
}

func newListener(observe func(string, message), settings map[string]jsontext.Value) *listener {
	return &listener{
		observe: observe, settings: settings, changed: make(chan struct{}),
		working: map[string]bool{}, published: map[string]publication{},
	}
}

// Handle implements jsonrpc2.Handler. Messages come one at a time, in order.
func (l *listener) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var raw []byte
	if request.Params != nil {
		raw = *request.Params
	}
	l.note(request.Method, raw)
	if !request.Notif {
		// Replying here could block the reading that the server is waiting for.
		go func() { _ = conn.Reply(ctx, request.ID, l.answer(request.Method, raw)) }()
	}
}

func (l *listener) note(method string, raw []byte) {
	var params message
	if jsondoc.Unmarshal(raw, &params) != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch method {
	case "textDocument/publishDiagnostics":
		params.at = time.Now()
		l.published[pathOf(params.URI)] = params.publication
	case "$/progress":
		l.working[string(params.Token)] = true
		if params.Value.Kind == "end" {
			delete(l.working, string(params.Token))
		}
	}
	l.observe(method, params)
	close(l.changed)
	l.changed = make(chan struct{})
}

// answer agrees to everything, and leaves the settings that the adapter does not name at their defaults.
func (l *listener) answer(method string, raw []byte) stdjson.RawMessage {
	var params struct {
		Items []struct {
			Section string `json:"section"`
		} `json:"items"`
	}
	switch {
	case method == "workspace/applyEdit":
		return []byte(`{"applied":false}`)
	case method != "workspace/configuration", jsondoc.Unmarshal(raw, &params) != nil:
		return []byte("null")
	}
	settings := make([]jsontext.Value, len(params.Items))
	for i, item := range params.Items {
		settings[i] = l.settings[item.Section] // nil is encoded as null
	}
	encoded, _ := jsondoc.Marshal(settings) // the values are valid JSON
	return encoded
}

// await returns once done, which runs under the lock, says so.
func (s *Server) await(ctx context.Context, done func() bool) error {
	for {
		s.heard.mu.Lock()
		isDone, changed := done(), s.heard.changed
		s.heard.mu.Unlock()
		if isDone {
			return nil
		}
		select {
		case <-changed:
		case <-s.conn.DisconnectNotify():
			return jsonrpc2.ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// awaitLoaded waits until an answer would cover the whole project. It returns
// what the server says is wrong with that project, if anything.
func (s *Server) awaitLoaded(ctx context.Context) (trouble string, err error) {
	err = s.await(ctx, func() (isLoaded bool) {
		isLoaded, trouble = s.adapter.loaded()
		return isLoaded
	})
	return trouble, err
}
