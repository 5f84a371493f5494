package rollout

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

const (
	maxOutput = 64 << 10 // as much as Codex keeps of a command's output
	maxOpen   = 256      // beyond this, the oldest open action is given up
)

// Action is one thing that the agent did: a command from its start to its exit,
// a patch, or another tool call. Polls are not actions.
type Action struct {
	ID      string
	Tool    string   // ToolShell, ToolPatch, "mcp__SERVER__TOOL" or another tool's name
	Command string   // as the model typed it, until an item gives what ran after hooks rewrote it
	Dir     string   // of a command, if known
	TTY     bool     // of a command
	Files   []string // that a patch changed
	Detail  string   // such as a search's query

	Started time.Time // zero if the start was not read
	Ended   time.Time // zero while it runs
	Process string    // set once a command has outlived its call
	Cell    string    // set once its script has outlived its call

	Exited   bool // ExitCode is known
	ExitCode int
	Failed   bool   // it exited with a code other than 0, or was refused
	Output   string // at most the last 64 KiB
}

// Change is what one record told a Tracker.
type Change struct {
	Call   *Call
	Output *Output   // with the Action of each chunk set
	Item   *Item     // a prompt, an answer or an error
	Ended  []*Action // each action is given once
}

// Tracker follows what an agent does, from records in their order. It may start
// anywhere in a log. The zero value is ready.
type Tracker struct {
	// Calls are those of the model's latest response.
	Calls []Call
	// Polled are the commands that those calls wait for, as far as their start was read.
	Polled []*Action
	// Polls counts the responses in a row, up to the latest, that did nothing but poll.
	Polls int
	// Offset is where the next record starts, for Forward or Follow.
	Offset int64

	answered    bool // the latest response has had an output, so the next call starts another
	pollsBefore int
	legacy      bool // the log's head says that commands may have no items
	now         time.Time
	open        []*Action
	ended       []*Action
	calls       map[string]*pendingCall // by id, and by cell while a script runs on
	cells       map[string]*pendingCall
	processes   map[string]*Action
	reported    map[string]bool // the ids of this turn's actions that ended with no item
}

// pendingCall is a call that waits for its output.
type pendingCall struct {
	script  bool
	blamed  bool // the script's failure has been put down to one of its patches
	steps   []Step
	actions []*Action // one for each step; nil for a poll of an unknown command
}

// Recent tracks the end of a log: from the latest record for which start reports
// true, or from limit bytes back. It also returns the actions that ended there.
func Recent(path string, limit int64, start func(*Record) bool) (*Tracker, []*Action, error) {
	t := new(Tracker)
	found := false
	for record, err := range Backward(path, limit) {
		if errors.Is(err, ErrTooFarBack) && found {
			break
		}
		if err != nil {
			return nil, nil, err
		}
		t.Offset, found = record.Offset, true
		if start != nil && start(record) {
			break
		}
	}
	var ended []*Action
	for record, err := range Forward(path, t.Offset) {
		if err != nil {
			return nil, nil, err
		}
		ended = append(ended, t.Add(record).Ended...)
	}
	return t, ended, nil
}

// IsTurnStart makes [Recent] read the latest turn.
func IsTurnStart(record *Record) bool { return record.Kind == KindTurnStart }

// Running returns the commands that have started and are not known to have ended, oldest first.
func (t *Tracker) Running() []*Action {
	return slices.DeleteFunc(slices.Clone(t.open), func(a *Action) bool { return a.Tool != ToolShell })
}

// Add takes the next record.
func (t *Tracker) Add(record *Record) (change Change) {
	if record.Unfinished() {
		return change
	}
	if t.calls == nil {
		t.calls, t.cells = make(map[string]*pendingCall), make(map[string]*pendingCall)
		t.processes, t.reported = make(map[string]*Action), make(map[string]bool)
	}
	t.Offset, t.ended = record.End, nil
	if call, ok := record.Call(); ok {
		t.now, change.Call = record.Time(), &call
		t.addCall(call)
	} else if output, ok := record.Output(); ok {
		t.now, change.Output = record.Time(), &output
		t.addOutput(&output)
	} else if item, ok := record.Item(); ok && item.Kind == ItemAction {
		t.now = item.Action.Ended
		t.addItem(item.Action)
	} else if ok {
		change.Item = &item
	} else if head, ok := record.Head(); ok {
		t.legacy = !head.paginated
	} else if record.Kind == KindTurnStart {
		t.startTurn()
	}
	change.Ended = t.ended
	return change
}

// Close gives up the actions that are still open at the end of a log, and returns them.
func (t *Tracker) Close() []*Action {
	t.ended = nil
	for len(t.open) > 0 {
		t.end(t.open[0])
	}
	return t.ended
}

// startTurn keeps the commands that are known to run on, and gives up the calls that had no output.
func (t *Tracker) startTurn() {
	t.Calls, t.Polled, t.Polls, t.pollsBefore, t.answered = nil, nil, 0, 0, false
	for _, action := range slices.Clone(t.open) {
		if action.Process == "" && action.Cell == "" {
			t.end(action)
		}
	}
	clear(t.calls)
	clear(t.reported)
}

func (t *Tracker) addCall(call Call) {
	if t.answered {
		t.Calls, t.Polled, t.pollsBefore, t.answered = nil, nil, t.Polls, false
	}
	waiting := call.OnlyPolls() && (len(t.Calls) == 0 || t.Polls > 0)
	t.Calls, t.Polls = append(t.Calls, call), 0
	if waiting {
		t.Polls = t.pollsBefore + 1
	}
	pending := &pendingCall{script: call.Script, steps: call.Steps}
	for _, step := range call.Steps {
		switch step.Kind {
		case StepWait, StepStop:
			if script := t.cells[step.Cell]; script != nil && !call.Script {
				delete(t.cells, step.Cell)
				t.calls[call.ID] = script
				t.notePolled(script.actions...)
				return
			}
			pending.actions = append(pending.actions, nil)
		case StepPoll, StepInput:
			pending.actions = append(pending.actions, t.commandIn(step.Process))
			t.notePolled(pending.actions[len(pending.actions)-1])
		default:
			pending.actions = append(pending.actions, t.start(call, step))
		}
	}
	t.calls[call.ID] = pending
}

func (t *Tracker) notePolled(actions ...*Action) {
	for _, action := range actions {
		if action != nil && action.Tool == ToolShell && !slices.Contains(t.Polled, action) {
			t.Polled = append(t.Polled, action)
		}
	}
}

func (t *Tracker) start(call Call, step Step) *Action {
	action := &Action{Tool: step.Tool, Command: step.Command, Dir: step.Dir, TTY: step.TTY, Detail: step.Detail, Started: t.now}
	if !call.Script {
		action.ID = call.ID
	}
	if call.Name == ToolWebSearch || call.Name == "tool_search" { // no output follows these
		if t.legacy {
			t.end(action)
		}
		return nil
	}
	t.open = append(t.open, action)
	if len(t.open) > maxOpen {
		t.end(t.open[0])
	}
	return action
}

// commandIn returns the command that runs as a process. Where a script printed the
// id in some way of its own, that is the latest command whose process is unknown.
func (t *Tracker) commandIn(process string) *Action {
	if action := t.processes[process]; action != nil || process == "" {
		return action
	}
	for _, action := range slices.Backward(t.open) {
		if action.Tool == ToolShell && action.Process == "" {
			action.Process, t.processes[process] = process, action
			return action
		}
	}
	return nil
}

func (t *Tracker) end(action *Action) {
	action.Ended = cmp.Or(t.now, time.Unix(0, 0)) // the oldest logs have no times
	t.forget(action)
	t.ended = append(t.ended, action)
}

func (t *Tracker) forget(action *Action) {
	t.open = slices.DeleteFunc(t.open, func(a *Action) bool { return a == action })
}

func (t *Tracker) addItem(item Action) {
	if t.reported[item.ID] {
		return
	}
	action := t.openFor(item)
	if action == nil {
		action = new(Action)
	}
	item.Started, item.TTY, item.Cell = action.Started, action.TTY, action.Cell
	*action = item
	t.end(action)
}

// openFor returns the open action that an item ends. An item from a script
// carries no id of its call, so it is matched by what it ran.
func (t *Tracker) openFor(item Action) *Action {
	inScript := func(a *Action) bool { return a.ID == "" && a.Process == "" && a.Tool == item.Tool }
	for _, matches := range []func(*Action) bool{
		func(a *Action) bool { return a.ID != "" && a.ID == item.ID },
		func(a *Action) bool { return a.Process != "" && a.Process == item.Process },
		func(a *Action) bool { return inScript(a) && a.Command == item.Command },
		func(a *Action) bool { return inScript(a) && isRewritten(a.Command, item.Command) },
		func(a *Action) bool { return inScript(a) && a.Command == "" },
	} {
		if i := slices.IndexFunc(t.open, matches); i >= 0 {
			return t.open[i]
		}
	}
	return nil
}
