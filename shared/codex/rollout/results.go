package rollout

import (
	"slices"
	"strings"
)

// addOutput hands the chunks of an output to the actions of its call.
func (t *Tracker) addOutput(output *Output) {
	t.answered = true
	call := t.calls[output.CallID]
	if call == nil {
		return
	}
	delete(t.calls, output.CallID)
	for i, action := range call.owners(len(output.Chunks)) {
		output.Chunks[i].Action = action
		if action != nil {
			t.addChunk(action, output.Chunks[i])
		}
	}
	if output.Cell != "" {
		t.cells[output.Cell] = call
	}
	for i, action := range call.actions {
		if action == nil || !action.Ended.IsZero() {
			continue
		}
		action.Cell = output.Cell
		if output.Cell == "" && action.Process == "" {
			t.settle(call, call.steps[i], action, output)
		}
	}
}

// owners returns the action that each of a call's chunks belongs to, or nil where
// the script's printing does not show it.
func (c *pendingCall) owners(chunks int) []*Action {
	if chunks == len(c.actions) {
		return c.actions
	}
	owners := make([]*Action, chunks)
	commands := slices.DeleteFunc(slices.Clone(c.actions), func(a *Action) bool { return a == nil || a.Tool != ToolShell })
	switch {
	case len(c.actions) == 1:
		return slices.Repeat(c.actions, chunks)
	case len(commands) == chunks:
		return commands
	case len(commands) == 1 && chunks > 0:
		owners[chunks-1] = commands[0]
	}
	return owners
}

func (t *Tracker) addChunk(action *Action, chunk Chunk) {
	if chunk.Exited {
		delete(t.processes, action.Process)
	}
	if !action.Ended.IsZero() {
		return
	}
	action.Output += chunk.Text
	action.Output = action.Output[max(0, len(action.Output)-maxOutput):]
	if action.Tool != ToolShell && action.Tool != ToolPatch {
		return
	}
	if chunk.Process != "" {
		action.Process, t.processes[chunk.Process] = chunk.Process, action
	}
	if chunk.Exited {
		action.Exited, action.ExitCode, action.Failed = true, chunk.ExitCode, chunk.ExitCode != 0
		t.endWithoutItem(action)
	}
}

// settle decides what became of an action whose call is over, though it has had
// neither an item nor an exit code.
func (t *Tracker) settle(call *pendingCall, step Step, action *Action, output *Output) {
	scriptEnded := call.script && !output.Failed
	switch {
	case step.Kind == StepRun && scriptEnded && !t.legacy:
		return // had it exited, it would have an item
	case step.Kind == StepPatch && !call.script:
		action.Failed = !strings.HasPrefix(action.Output, "Success")
	case step.Kind == StepPatch:
		t.settlePatch(call, action, output)
		return
	case step.Kind == StepRun:
		action.Failed = output.Failed && len(call.steps) == 1
	}
	t.endWithoutItem(action)
}

// settlePatch ends a script's patch. A script that threw stopped at its first
// rejected patch, or before any, so the others were never tried.
func (t *Tracker) settlePatch(call *pendingCall, patch *Action, output *Output) {
	blames := func(chunk Chunk) bool {
		return strings.Contains(chunk.Text, ToolPatch) || strings.Contains(chunk.Text, "patch rejected")
	}
	switch {
	case !output.Failed:
		patch.Failed = strings.Contains(patch.Output, "verification failed") // which the script caught
	case !call.blamed && slices.ContainsFunc(output.Chunks, blames):
		patch.Failed, call.blamed = true, true
	default:
		t.forget(patch)
		return
	}
	t.end(patch)
}

// endWithoutItem ends an action, and passes over its item if that comes later.
func (t *Tracker) endWithoutItem(action *Action) {
	if action.ID != "" {
		t.reported[action.ID] = true
	}
	t.end(action)
}

// isRewritten reports whether ran may be what a hook made of typed: it has all
// of typed's words, in their order.
func isRewritten(typed, ran string) bool {
	for word := range strings.FieldsSeq(typed) {
		_, rest, found := strings.Cut(ran, strings.Trim(word, `"'`))
		if !found {
			return false
		}
		ran = rest
	}
	return typed != ""
}
