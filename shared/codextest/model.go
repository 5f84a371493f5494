// Package codextest runs real Codex against a scripted model on loopback.
package codextest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"omx/shared/jsondoc"
)

// Model is a Responses API server that answers from a script.
type Model struct {
	URL string // ends in /v1

	respond  func(Request) Step
	mu       sync.Mutex
	requests []Request
}

// NewModel starts a model that takes the steps in order, and then says "done".
func NewModel(t testing.TB, steps ...Step) *Model {
	return NewModelFunc(t, func(r Request) Step {
		if r.Number < len(steps) {
			return steps[r.Number]
		}
		return Say("done")
	})
}

// NewModelFunc starts a model that asks respond for each step. Calls may overlap.
func NewModelFunc(t testing.TB, respond func(Request) Step) *Model {
	model := &Model{respond: respond}
	server := httptest.NewServer(model)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	model.URL = server.URL + "/v1"
	return model
}

// Requests returns what the model has been sent so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Outputs returns the tool results in the latest request, oldest first.
func (m *Model) Outputs() []string {
	requests := m.Requests()
	if len(requests) == 0 {
		return nil
	}
	return requests[len(requests)-1].Outputs()
}

// ServeHTTP implements http.Handler.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	request := Request{Number: -1, Body: string(body), Header: r.Header}
	step := Say(`{"title":"Test"}`) // for the terminal interface's hidden title thread
	if !strings.Contains(r.Header.Get("x-codex-turn-metadata"), `"thread_title"`) {
		m.mu.Lock()
		request.Number = len(m.requests)
		m.requests = append(m.requests, request)
		m.mu.Unlock()
		step = m.respond(request)
	}
	switch {
	case step.hang:
		<-r.Context().Done()
	case step.status != 0:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(step.status)
		fmt.Fprint(w, step.body)
	default:
		writeResponse(w, request, step.items)
	}
}

func writeResponse(w http.ResponseWriter, request Request, items []item) {
	items = slices.Clone(items)
	for i := range items {
		if items[i].Type != "message" {
			items[i].CallID = fmt.Sprintf("call_%d_%d", request.Number, i)
		}
	}
	input := request.Tokens() - outputTokens
	head := fmt.Sprintf(`"id":"resp_%d","status":"completed","usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},`+
		`"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":5},"total_tokens":%d}`, request.Number, input, input/2, outputTokens, request.Tokens())
	if !request.fields().IsTrue("stream") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{%s,"output":%s}`, head, encode(items))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, item := range items {
		fmt.Fprintf(w, `data: {"type":"response.output_item.done","item":%s}`+"\n\n", encode(item))
	}
	fmt.Fprintf(w, `data: {"type":"response.completed","response":{%s}}`+"\n\n", head)
}

// Request is one request that the model got.
type Request struct {
	Number int // from 0
	Body   string
	Header http.Header
}

const outputTokens = 20

// Tokens returns the total that the model reports for answering the request.
func (r Request) Tokens() int { return len(r.Body)/4 + outputTokens }

// Model returns the name of the model that was asked for.
func (r Request) Model() string { return r.fields().Text("model") }

// Outputs returns the text of each tool result in the request, oldest first.
func (r Request) Outputs() []string {
	var input []*jsondoc.Object
	_ = jsondoc.Unmarshal(r.fields().Get("input"), &input) // a plain string has no results
	var outputs []string
	for _, item := range input {
		if !strings.HasSuffix(item.Text("type"), "_call_output") {
			continue
		}
		var parts []content
		_ = jsondoc.Unmarshal(item.Get("output"), &parts) // either a string or parts
		texts := []string{item.Text("output")}
		for _, part := range parts {
			texts = append(texts, part.Text)
		}
		outputs = append(outputs, strings.TrimPrefix(strings.Join(texts, "\n"), "\n"))
	}
	return outputs
}

func (r Request) fields() *jsondoc.Object { return jsondoc.AsObject([]byte(r.Body)) }
