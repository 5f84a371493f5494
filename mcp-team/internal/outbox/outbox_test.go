package outbox

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"omx/shared/fault"
	"omx/shared/testenv"
)

func TestAnAnswerThatCannotBeWrittenEndsTheWait(t *testing.T) {
	box, err := Open(t.TempDir())
	testenv.Must(t, err)
	defer box.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	asked := make(chan error)
	go func() {
		_, err := box.Ask(ctx, "next-task", []byte(`{}`), func() bool { return true })
		asked <- err
	}()
	for box.Waiting() == nil && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	if box.Answer(box.Waiting()[0], []byte("not JSON"), nil) == nil {
		t.Error("the answer was written")
	}
	if err := <-asked; fault.CodeOf(err) != fault.Busy {
		t.Errorf("the asker got %v", err)
	}
}

// Whatever a worker leaves in its outbox gets an answer, and then waits no more.
func FuzzRequest(f *testing.F) {
	f.Add([]byte(`{"v":1,"operation":"list-tasks","input":{"a":["\ud800"]}}`))
	f.Add([]byte("{\"v\":2,\"\xff\":1}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		box, err := Open(t.TempDir())
		testenv.Must(t, err)
		defer box.Close()
		testenv.Must(t, os.WriteFile(box.dir.Path("a"+requestSuffix), text, 0o600))
		if waiting := box.Waiting(); !slices.Equal(waiting, []string{"a"}) {
			t.Fatalf("%q are waiting", waiting)
		}
		request, refusal := box.Read("a")
		testenv.Must(t, box.Answer("a", request.Input, refusal))
		if waiting := box.Waiting(); len(waiting) > 0 {
			t.Errorf("%q still wait", waiting)
		}
		if _, answered, err := box.collect("a"); !answered || (err == nil) != (refusal == nil) || (err != nil && fault.CodeOf(err) != fault.CodeOf(refusal)) {
			t.Errorf("the answer %v arrived as %v", refusal, err)
		}
	})
}
