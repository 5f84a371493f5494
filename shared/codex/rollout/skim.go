package rollout

import (
	"bytes"
	"slices"

	"github.com/tidwall/gjson"

	"omx/shared/codex"
)

// trackedWithoutItems is how much Skim reads of a log that only a Tracker understands.
const trackedWithoutItems = 1 << 20

// Skim returns the patches and commands of a thread that have ended, and the commands that
// still run, each oldest first. It is about ten times quicker than [Recent], because it reads
// no output of a command that succeeded. isWhole says that the limit left nothing out.
func Skim(path string, limit int64) (ended, running []*Action, isWhole bool) {
	if head, err := ReadHead(path); err != nil || !head.LogsExits() {
		tracker, ended, err := Recent(path, trackedWithoutItems, nil)
		return ended, nil, err == nil && tracker.Offset <= trackedWithoutItems
	}
	s := skim{exited: make(map[string]bool), outputs: make(map[string]Output)}
	isWhole = true
	for record, err := range History(path, limit) {
		if err != nil {
			isWhole = false
			break
		}
		s.add(record)
	}
	slices.Reverse(s.ended)
	slices.Reverse(s.running)
	return s.ended, s.running, isWhole
}

// skim takes records from the latest to the first.
type skim struct {
	ended, running []*Action
	exited         map[string]bool   // by process
	outputs        map[string]Output // by call id: those that name a process which has not exited
	isInherited    bool              // the records are now those of a fork's or a revert's base
}

func (s *skim) add(record *Record) {
	switch {
	case record.Kind == KindItem:
		s.addItem(record)
	case record.Kind == KindHead:
		s.isInherited = true
	case s.isInherited:
	case record.Kind == KindOutput && mayNameProcess(record.Line):
		if output, ok := record.Output(); ok && slices.ContainsFunc(output.Chunks, s.isRunning) {
			s.outputs[output.CallID] = output
		}
	case record.Kind == KindCall && len(s.outputs) > 0:
		s.addCall(record)
	}
}

func mayNameProcess(line []byte) bool {
	return bytes.Contains(line, []byte("session ID")) || bytes.Contains(line, []byte("session_id"))
}

func (s *skim) isRunning(chunk Chunk) bool { return chunk.Process != "" && !s.exited[chunk.Process] }

func (s *skim) addItem(record *Record) {
	// The fields that are read here come before a command's output.
	fields, _, hasOutput := bytes.Cut(record.rest[:min(len(record.rest), 4<<10)], []byte(`,"aggregated_output":`))
	start := gjson.ParseBytes(fields).Get("item")
	kind := start.Get("type").Str
	if kind != "CommandExecution" && kind != "FileChange" {
		return
	}
	action := Action{Tool: ToolShell, Exited: true}
	if hasOutput && bytes.Contains(record.Line, []byte(`"exit_code":0,`)) {
		action.Command, action.Dir = commandOf(start.Get("command")), codex.PathOf(start.Get("cwd").Str)
		action.Process = start.Get("process_id").String()
	} else if item, ok := record.Item(); ok {
		action = item.Action
	} else {
		return
	}
	s.exited[action.Process] = true
	s.ended = append(s.ended, &action)
}

// addCall finds the commands that a call started and left running.
func (s *skim) addCall(record *Record) {
	output, isWanted := s.outputs[gjson.GetBytes(record.rest, "call_id").Str]
	if !isWanted {
		return
	}
	delete(s.outputs, output.CallID)
	call, _ := record.Call()
	if len(call.Steps) != len(output.Chunks) {
		return // the log does not show which step the process belongs to
	}
	for i, step := range slices.Backward(call.Steps) {
		if chunk := output.Chunks[i]; step.Kind == StepRun && s.isRunning(chunk) {
			s.running = append(s.running, &Action{
				Tool: ToolShell, Command: step.Command, Dir: step.Dir, TTY: step.TTY, Process: chunk.Process, Started: record.Time(),
			})
		}
	}
}
