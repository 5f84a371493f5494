package mcpserver

import (
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"omx/shared/jsondoc"
)

// access says which other requests one may overlap with.
type access int

const (
	free    access = iota // any
	reading               // other reads
	writing               // none
)

const (
	maxWaiting = 256 // beyond this we stop reading, and the pipe holds the client back
	maxReading = 16
)

// schedule makes pipelined tool calls take effect in the order sent, while pings
// and cancellations pass them.
type schedule struct {
	accessOf func(tool string) access

	mu      sync.Mutex
	waiting []ticket
	running map[jsonrpc.ID]access
	count   [writing + 1]int
}

type ticket struct {
	request *jsonrpc.Request
	access  access
}

// admit reports whether a message may run at once. If not, it comes out of next.
func (s *schedule) admit(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	if !ok || request.Method == "subscriptions/listen" { // has no reply until it is cancelled
		return true
	}
	var params struct {
		Name      string `json:"name"`
		RequestID any    `json:"requestId"`
	}
	_ = jsondoc.Unmarshal(request.Params, &params) // the SDK reports bad parameters

	s.mu.Lock()
	defer s.mu.Unlock()
	if !request.IsCall() {
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil && request.Method == "notifications/cancelled" {
			s.waiting = slices.DeleteFunc(s.waiting, func(t ticket) bool { return t.request.ID == id })
		}
		return true
	}
	t := ticket{request, free}
	if request.Method == "tools/call" {
		t.access = s.accessOf(params.Name)
	}
	if t.access == free && s.start(t) {
		return true
	}
	s.waiting = append(s.waiting, t)
	return false
}

// next returns the oldest waiting request if it may run now.
func (s *schedule) next() *jsonrpc.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 || !s.start(s.waiting[0]) {
		return nil
	}
	request := s.waiting[0].request
	s.waiting = slices.Delete(s.waiting, 0, 1)
	return request
}

func (s *schedule) start(t ticket) bool {
	_, idInUse := s.running[t.request.ID]
	switch {
	case idInUse,
		t.access != free && s.count[writing] > 0,
		t.access == writing && s.count[reading] > 0,
		t.access == reading && s.count[reading] >= maxReading:
		return false
	}
	s.running[t.request.ID] = t.access
	s.count[t.access]++
	return true
}

func (s *schedule) finish(id jsonrpc.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if access, ok := s.running[id]; ok {
		s.count[access]--
		delete(s.running, id)
	}
}

func (s *schedule) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.running)+len(s.waiting) == 0
}

func (s *schedule) full() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting) >= maxWaiting
}
