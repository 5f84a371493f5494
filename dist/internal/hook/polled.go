package hook

import (
	"bytes"
	"slices"

	"omx/shared/codex/rollout"
)

// startLookBack is how far back in a rollout the start of a polled command is looked for.
const startLookBack = 2 << 20

// startOf finds the call that began the command which a step polls, and its offset in the
// rollout. A Tracker would find it too, but would decode every record on the way.
// It finds none for a command that the model has typed into, since that is interactive.
func startOf(path string, poll rollout.Step) (start rollout.Call, offset int64, found bool) {
	handle := poll.Process // how an output names what still runs
	if poll.Kind == rollout.StepWait {
		handle = "cell ID " + poll.Cell
	}
	callID := "" // of the earliest such output so far
	for record, err := range rollout.Backward(path, startLookBack) {
		switch {
		case err != nil:
			return start, 0, false
		case record.Kind == rollout.KindOutput && bytes.Contains(record.Line, []byte(handle)):
			if output, _ := record.Output(); mayName(output, handle) {
				callID = output.CallID
			}
		case record.Kind == rollout.KindCall && callID != "" && bytes.Contains(record.Line, []byte(callID)):
			call, _ := record.Call()
			if slices.ContainsFunc(call.Steps, func(step rollout.Step) bool { return step.Kind == rollout.StepRun }) {
				return call, record.Offset, true
			}
			if slices.ContainsFunc(call.Steps, func(step rollout.Step) bool { return step.Kind == rollout.StepInput }) {
				return start, 0, false
			}
			if call.Script && len(call.Steps) > 0 { // a script that itself polls an earlier command
				handle = call.Steps[0].Process
			}
			callID = ""
		}
	}
	return start, 0, false
}

// mayName is false for an output that has the handle only by chance. A script
// may print a command's id in any way, or compute it so that the handle is empty.
func mayName(output rollout.Output, handle string) bool {
	return output.Cell != "" || slices.ContainsFunc(output.Chunks, func(chunk rollout.Chunk) bool {
		return !chunk.Exited && (chunk.Process == handle || chunk.Process == "" || handle == "")
	})
}
