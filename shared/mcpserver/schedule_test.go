package mcpserver

import (
	"fmt"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"pgregory.net/rapid"
)

// Whatever order calls arrive and end in, a write runs alone, calls start in the
// order sent, and reads that could overlap do.
func TestScheduleKeepsWritesApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		accessOf := map[string]access{"read": reading, "write": writing}
		s := &schedule{accessOf: func(tool string) access { return accessOf[tool] }, running: map[jsonrpc.ID]access{}}
		var waiting, running []*jsonrpc.Request
		tools := map[*jsonrpc.Request]string{}
		isWrite := func(r *jsonrpc.Request) bool { return tools[r] == "write" }
		t.Repeat(map[string]func(*rapid.T){
			"send": func(t *rapid.T) {
				tool := rapid.SampledFrom([]string{"read", "write"}).Draw(t, "tool")
				id, _ := jsonrpc.MakeID(float64(len(tools)))
				request := &jsonrpc.Request{ID: id, Method: "tools/call", Params: fmt.Appendf(nil, `{"name":%q}`, tool)}
				tools[request] = tool
				if s.admit(request) {
					t.Fatal("a tool call passed the queue")
				}
				waiting = append(waiting, request)
			},
			"finish": func(t *rapid.T) {
				if len(running) == 0 {
					t.Skip()
				}
				i := rapid.IntRange(0, len(running)-1).Draw(t, "call")
				s.finish(running[i].ID)
				running = slices.Delete(running, i, i+1)
			},
			"": func(t *rapid.T) {
				for request := s.next(); request != nil; request = s.next() {
					if request != waiting[0] {
						t.Fatal("a call overtook an earlier one")
					}
					waiting, running = waiting[1:], append(running, request)
				}
				if len(running) > 1 && slices.ContainsFunc(running, isWrite) {
					t.Fatal("a write overlaps another call")
				}
				hasRoom := !slices.ContainsFunc(running, isWrite) && len(running) < maxReading
				if len(waiting) > 0 && (len(running) == 0 || (hasRoom && !isWrite(waiting[0]))) {
					t.Fatal("a call waits for nothing")
				}
			},
		})
	})
}
