// Package api is the table of a team's operations: what each needs, who may ask for
// it, and the shape of its answer.
package api

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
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
	// Cleans ends the team, in the leader's own process.
	Cleans
)

type operation struct {
	name     string
	kind     Kind
	required string // the names of the inputs, beside team_name
	self     string // the input that a worker may leave out, and must not set to another's name
	run      func(*Call) (any, error)
}

func operations() []operation {
	return []operation{
		{"next-task", Writes, "worker", "worker", nextTask},
		{"create-task", Writes, "subject description", "", createTask},
		{"read-task", Reads, "task_id", "", readTask},
		{"list-tasks", Reads, "", "", listTasks},
		{"update-task", Leads, "task_id", "", updateTask},
		{"claim-task", Writes, "task_id worker", "worker", claimTask},
		{"transition-task-status", Writes, "task_id to claim_token", "worker", transition},
		{"release-task-claim", Writes, "task_id claim_token worker", "worker", releaseClaim},
		{"read-task-approval", Reads, "task_id", "", readApproval},
		{"write-task-approval", Leads, "task_id status reviewer decision_reason", "", writeApproval},

		{"send-message", Writes, "from_worker to_worker body", "from_worker", sendMessage},
		{"broadcast", Writes, "from_worker body", "from_worker", broadcast},
		{"mailbox-list", Reads, "worker", "worker", listMailbox},
		{"mailbox-mark-delivered", Writes, "worker message_id", "worker", markDelivered},
		{"mailbox-mark-notified", Writes, "worker message_id", "worker", markNotified},
		{"write-worker-inbox", Leads, "worker content", "", writeInbox},
		{"write-shutdown-request", Leads, "worker requested_by", "", requestShutdown},
		{"read-shutdown-ack", Reads, "worker", "", readShutdownAck},

		{"read-config", Reads, "", "", readConfig},
		{"read-manifest", Reads, "", "", readManifest},
		{"get-summary", Reads, "", "", getSummary},
		{"read-worker-status", Reads, "worker", "", readWorkerStatus},
		{"read-worker-heartbeat", Reads, "worker", "", readHeartbeat},
		{"update-worker-heartbeat", Writes, "worker pid turn_count alive", "worker", updateHeartbeat},
		{"write-worker-identity", Writes, "worker index role", "worker", writeIdentity},
		{"read-monitor-snapshot", Reads, "", "", readSnapshot},
		{"write-monitor-snapshot", Leads, "snapshot", "", writeSnapshot},

		{"append-event", Writes, "type worker", "worker", appendEvent},
		{"read-events", Follows, "", "", nil},
		{"await-event", Follows, "", "", nil},
		{"cleanup", Cleans, "", "", nil},
	}
}

// Names returns the names of all operations.
func Names() []string {
	var names []string
	for _, op := range operations() {
		names = append(names, op.name)
	}
	return names
}

// Usage returns a line for each operation, with the inputs that it requires.
func Usage() string {
	var lines []string
	for _, op := range operations() {
		lines = append(lines, strings.TrimSpace(op.name+"  "+op.required))
	}
	return strings.Join(lines, "\n")
}

// Input has the inputs of all operations. Each takes those that it knows.
type Input struct {
	Worker string `json:"worker"`
	TaskID string `json:"task_id"`

	Subject      *string   `json:"subject"`
	Description  *string   `json:"description"`
	Owner        string    `json:"owner"`
	BlockedBy    *[]string `json:"blocked_by"`
	NeedsChanges *bool     `json:"requires_code_change"`
	Check        string    `json:"check"`

	ExpectedVersion int         `json:"expected_version"`
	ClaimToken      string      `json:"claim_token"`
	From            team.Status `json:"from"`
	To              team.Status `json:"to"`
	Result          string      `json:"result"`
	Error           string      `json:"error"`

	FromWorker       string `json:"from_worker"`
	ToWorker         string `json:"to_worker"`
	Body             string `json:"body"`
	Content          string `json:"content"`
	MessageID        string `json:"message_id"`
	IncludeDelivered *bool  `json:"include_delivered"`
	MinUpdatedAt     string `json:"min_updated_at"`

	Type         string `json:"type"`
	AfterEventID string `json:"after_event_id"`
	WakeableOnly *bool  `json:"wakeable_only"`
	TimeoutMS    *int   `json:"timeout_ms"`
}

// Request is an operation with checked input, and who asks for it.
type Request struct {
	Name  string
	Kind  Kind
	Actor string // a worker, or team.Leader
	Input
	raw *jsondoc.Object
	run func(*Call) (any, error)
}

// Parse checks a request.
func Parse(name string, input *jsondoc.Object, actor string) (Request, error) {
	all := operations()
	i := slices.IndexFunc(all, func(op operation) bool { return op.name == name })
	if i < 0 {
		return Request{}, fault.New(fault.InvalidInput, "there is no operation %.80q; choose from %s", name, strings.Join(Names(), ", "))
	}
	op := all[i]
	request := Request{Name: name, Kind: op.kind, Actor: actor, raw: input.Clone(), run: op.run}
	if actor != team.Leader {
		if err := op.admitWorker(request.raw, actor); err != nil {
			return request, err
		}
	}
	for field := range strings.FieldsSeq(op.required) {
		if value := string(request.raw.Get(field)); value == "" || value == "null" || value == `""` {
			return request, fault.New(fault.InvalidInput, "%s needs %s", name, field)
		}
	}
	return request, request.decode(&request.Input)
}

func (op operation) admitWorker(input *jsondoc.Object, worker string) error {
	switch named := input.Text(op.self); {
	case op.kind == Leads || op.kind == Cleans:
		return fault.New(fault.NotAllowed, "only the leader may use %s; send it a message", op.name)
	case input.Text("check") != "":
		return fault.New(fault.NotAllowed, "only the leader may give a task a check")
	case op.self == "":
	case named == "":
		input.SetText(op.self, worker)
	case named != worker:
		return fault.New(fault.NotAllowed, "%s cannot act as %.80q; leave out %s", worker, named, op.self)
	}
	return nil
}

func (r Request) decode(into any) error {
	err := jsondoc.Unmarshal(r.raw.Value(), into)
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return fault.New(fault.InvalidInput, "%s has the wrong type: see the operation's inputs (ids are strings)", strings.TrimPrefix(string(mismatch.JSONPointer), "/"))
	}
	return err
}

// Raw returns the input as JSON.
func (r Request) Raw() jsontext.Value { return r.raw.Value() }

// Call is a request with all that it needs to run.
type Call struct {
	Request
	Launch   job.Launch
	Tx       *team.Tx
	Evidence team.Evidence // for a request that Completes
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
