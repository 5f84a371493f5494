package wire

import (
	"testing"
	"time"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
)

func TestEachCommandsEventIsReadAsItsOwnType(t *testing.T) {
	for _, transition := range engine.Transitions() {
		name := transition.EventName
		if got, _, err := ParseEvent([]byte(`{"event":"` + name + `"}`)); err != nil || engine.Events().NameOf(got) != name {
			t.Errorf("%s: got %T, %v", name, got, err)
		}
	}
}

func FuzzParseCommand(f *testing.F) {
	f.Add(`{"command":"queue-dispatch","request_id":"r","target":"w","metadata":[1e999]}`)
	f.Add(`{"command":"CaptureSnapshot","owner":1}`)
	f.Add(`{"command":"RequestReplay","cursor":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		command, err := ParseCommand([]byte(text))
		if err != nil {
			return
		}
		tx := store.Scratch(engine.Machine(), time.Now())
		events, _ := engine.Decide(tx.State, command, tx.Now)
		if err := tx.Emit(events...); err != nil {
			t.Errorf("an accepted command cannot be recorded: %v", err)
		}
	})
}
