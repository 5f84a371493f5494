package lsp

import (
	"context"
	stdjson "encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"omx/mcp-codeintel/internal/child"
	"omx/shared/jsondoc"
)

// listener takes in what a server says unasked.
type listener struct {
	spec   *Spec
	python string // the project's interpreter

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced at each message
	loaded    bool
	trouble   string          // why the project did not load
	working   map[string]bool // by progress token
	hasWorked bool            // any progress has been announced
	published map[string]publication
}

// publication is the diagnostics that a server pushed for one file.
type publication struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	at          time.Time
}

func (l *listener) init(spec *Spec) {
	l.spec, l.changed = spec, make(chan struct{})
	l.loaded = spec.readyLog == "" && !spec.reportsStatus
	l.working, l.published = map[string]bool{}, map[string]publication{}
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
	var params struct {
		publication
		Token jsontext.Value `json:"token"`
		Value struct {
			Kind string `json:"kind"`
		} `json:"value"`
		Message   string `json:"message"`
		Quiescent bool   `json:"quiescent"`
		Health    string `json:"health"`
	}
	if jsondoc.Unmarshal(raw, &params) != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch method {
	case "textDocument/publishDiagnostics":
		params.at = time.Now()
		l.published[pathOf(params.URI)] = params.publication
	case "window/workDoneProgress/create":
		// clangd is at work already, and says "begin" only once it has our reply.
		if l.spec.indexesLate {
			l.working[string(params.Token)], l.hasWorked = true, true
		}
	case "$/progress":
		if l.working[string(params.Token)] = true; params.Value.Kind == "end" {
			delete(l.working, string(params.Token))
		}
	case "window/logMessage":
		l.loaded = l.loaded || l.spec.readyLog != "" && strings.Contains(params.Message, l.spec.readyLog)
	case "experimental/serverStatus":
		// Without the standard library's own dependencies it knows fewer types, which shows at each use.
		if l.loaded, l.trouble = params.Quiescent, ""; params.Health != "ok" && !strings.Contains(params.Message, "dependencies for sysroot") {
			l.trouble = child.Summary([]byte(params.Message))
		}
	default:
		return
	}
	close(l.changed)
	l.changed = make(chan struct{})
}

// answer agrees to everything, and leaves all settings but Python's path at their defaults.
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
	type pythonSettings struct {
		Path string `json:"pythonPath"`
	}
	settings := make([]*pythonSettings, len(params.Items))
	for i, item := range params.Items {
		if l.python != "" && item.Section == "python" {
			settings[i] = &pythonSettings{l.python}
		}
	}
	encoded, _ := jsondoc.Marshal(settings) // strings always encode
	return encoded
}

// await returns once done, which runs under the lock, says so.
func (s *Server) await(ctx context.Context, done func(*listener) bool) error {
	for {
		s.heard.mu.Lock()
		isDone, changed := done(&s.heard), s.heard.changed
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
	err = s.await(ctx, func(l *listener) bool {
		trouble = l.trouble
		return s.Spec.holdsRequests || l.loaded && len(l.working) == 0
	})
	return trouble, err
}
