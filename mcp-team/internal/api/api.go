// Package api is the table of a team's operations: what each needs, who may ask for
// it, and the shape of its answer.
package api

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// Kind says where an operation is carried out, and who may ask for it.
type Kind int

const (
	// Reads looks at the state, in the asker's own process.
	Reads Kind = iota
	// Follows reads the log's events, in the asker's own process.
	Follows
	// Writes goes through the supervisor.
	Writes
	// Leads is Writes for the leader alone.
	Leads
	// Controls is for the leader alone, and runs in its own process.
	Controls
)

type operation struct {
	name  string
	kind  Kind
	input reflect.Type
	run   func(*Call) (any, error) // nil for the kinds Follows and Controls
}

// declare makes an operation whose input is the handler's struct.
func declare[In any](name string, kind Kind, handle func(*Call, In) (any, error)) operation {
	return operation{name, kind, reflect.TypeFor[In](), func(c *Call) (any, error) { return handle(c, c.Input.(In)) }}
}

func operations() []operation {
	return []operation{
		declare("next-task", Writes, nextTask),
		declare("create-task", Writes, createTask),
		declare("read-task", Reads, readTask),
		declare("list-tasks", Reads, listTasks),
		declare("update-task", Leads, updateTask),
		declare("claim-task", Writes, claimTask),
		declare("transition-task-status", Writes, transition),
		declare("release-task-claim", Writes, releaseClaim),
		declare("retry-task", Leads, retryTask),
		declare("cancel-task", Leads, cancelTask),
		declare("read-task-approval", Reads, readApproval),
		declare("write-task-approval", Leads, writeApproval),

		declare("send-message", Writes, sendMessage),
		declare("broadcast", Writes, broadcast),
		declare("mailbox-list", Reads, listMailbox),
		declare("mailbox-mark-delivered", Writes, markDelivered),
		declare("mailbox-mark-notified", Writes, markNotified),
		declare("write-worker-inbox", Leads, writeInbox),
		declare("write-shutdown-request", Leads, requestShutdown),
		declare("read-shutdown-ack", Reads, readShutdownAck),

		declare("read-config", Reads, readConfig),
		declare("read-manifest", Reads, readManifest),
		declare("get-summary", Reads, getSummary),
		declare("read-worker-status", Reads, readWorkerStatus),
		declare("read-worker-heartbeat", Reads, readHeartbeat),
		declare("update-worker-heartbeat", Writes, updateHeartbeat),
		declare("write-worker-identity", Writes, writeIdentity),
		declare("read-monitor-snapshot", Reads, readSnapshot),
		declare("write-monitor-snapshot", Leads, writeSnapshot),

		declare("append-event", Writes, appendEvent),
		{"read-events", Follows, reflect.TypeFor[eventFilter](), nil},
		{"await-event", Follows, reflect.TypeFor[awaitInput](), nil},
		{"add-worker", Controls, reflect.TypeFor[AddWorkerInput](), nil},
		{"cleanup", Controls, reflect.TypeFor[CleanupInput](), nil},
	}
}

// The inputs of the kind Controls.
type (
	// AddWorkerInput names the new worker's type, by default that of the first worker.
	AddWorkerInput struct {
		Agent string `json:"agent"`
	}
	// CleanupInput has upstream's switches. They change nothing, as a cleanup never loses work.
	CleanupInput struct {
		Force         bool `json:"force"`
		ConfirmIssues bool `json:"confirm_issues"`
	}
)

// Names returns the names of all operations.
func Names() []string {
	var names []string
	for _, op := range operations() {
		names = append(names, op.name)
	}
	return names
}

// Usage returns a line for each operation, with its inputs. Optional ones are in brackets.
func Usage() string {
	var lines []string
	for _, op := range operations() {
		lines = append(lines, strings.TrimSpace(op.name+"  "+spell(op.fields())))
	}
	return strings.Join(lines, "\n")
}

// Request is an operation with checked input, and who asks for it.
type Request struct {
	Name  string
	Kind  Kind
	Actor string // a worker, or team.Leader
	Input any    // of the operation's own type
	raw   *jsondoc.Object
	run   func(*Call) (any, error)
}

// Parse checks a request.
func Parse(name string, input *jsondoc.Object, actor string) (request Request, err error) {
	all := operations()
	i := slices.IndexFunc(all, func(op operation) bool { return op.name == name })
	if i < 0 {
		return Request{}, fault.New(fault.InvalidInput, "there is no operation %.80q; choose from %s", name, strings.Join(Names(), ", "))
	}
	op := all[i]
	request = Request{Name: name, Kind: op.kind, Actor: actor, raw: input.Clone(), run: op.run}
	if actor != team.Leader {
		if err := op.admitWorker(request.raw, actor); err != nil {
			return request, err
		}
	}
	request.Input, err = op.decode(request.raw)
	return request, err
}

// Raw returns the input as JSON.
func (r Request) Raw() jsontext.Value { return r.raw.Value() }

// Call is a request with all that it needs to run.
type Call struct {
	Request
	Launch   job.Launch
	Tx       *team.Tx
	Evidence team.Evidence // for a report that a task is completed
}

// Run carries out a request of the kind Reads, Writes or Leads. An error means
// that what it emitted must be dropped: pass both results to Answer.
func (c Call) Run() (jsontext.Value, error) {
	data, err := c.run(&c)
	if err != nil {
		return nil, err
	}
	return jsondoc.Marshal(data)
}

// Answer turns a refusal into data, and leaves other results as they are.
func Answer(data jsontext.Value, err error) (jsontext.Value, error) {
	if refusal, ok := errors.AsType[*team.Refusal](err); ok {
		return jsondoc.Marshal(refused{Refusal: *refusal})
	}
	return data, err
}

type refused struct {
	OK bool `json:"ok"`
	team.Refusal
}

// named is the answer of an operation that has only its worker to report.
type named struct {
	Worker string `json:"worker"`
}
