package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"omx/runtimecore/engine"
	"omx/runtimecore/internal/statedir"
	"omx/runtimecore/store"
	"omx/shared/testenv"
)

var binDir string

func TestMain(m *testing.M) { testenv.Main(m, &binDir, ".") }

func TestScripts(t *testing.T) {
	testenv.Require(t, "git")
	vars := testenv.New(t, binDir).Vars
	testenv.RunScripts(t, testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, vars...), "CR=\r")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// upstream DIR copies a .omx folder that upstream wrote.
			"upstream": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS("testdata/upstream")))
			},
			// frozen NAME DIR copies the folder testdata/NAME.
			"frozen": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS("testdata/"+args[0])))
			},
			// replace FILE OLD NEW edits a file.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				edited := strings.Replace(ts.ReadFile(args[0]), args[1], args[2], 1)
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(edited), 0o600))
			},
		},
	})
}

func queue(id string) string {
	return fmt.Sprintf(`{"command":"QueueDispatch","request_id":%q,"target":"w"}`, id)
}

func TestKilledWritersLoseNoAcknowledgedEvent(t *testing.T) {
	const writers, kills = 8, 200
	env := testenv.New(t, binDir)
	var killed atomic.Int64
	acknowledged := make([][]string, writers)
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			random := rand.New(rand.NewPCG(uint64(w), 0))
			lifetime := time.Millisecond // follows how long a run takes on this machine
			for i := 0; killed.Load() < kills; i++ {
				id := fmt.Sprint(w, "-", i)
				cmd := env.Command("omx-runtime", "exec", queue(id), fmt.Sprint("--compact=", i%20 == 19))
				var stdout, stderr strings.Builder
				cmd.Stdout, cmd.Stderr = &stdout, &stderr
				start := time.Now()
				if err := cmd.Start(); err != nil {
					t.Error(err)
					return
				}
				timer := time.AfterFunc(time.Duration(random.Int64N(int64(lifetime))), func() { _ = cmd.Process.Kill() })
				if i%2 == 0 {
					timer.Stop()
				}
				err := cmd.Wait()
				timer.Stop()
				if stdout.Len() > 0 {
					acknowledged[w] = append(acknowledged[w], id)
				}
				switch {
				case stderr.Len() > 0:
					t.Errorf("%s: %s", id, &stderr)
					return
				case err != nil:
					killed.Add(1)
				default:
					lifetime = time.Since(start)
				}
			}
		})
	}
	group.Wait()

	env.Run("omx-runtime", "verify")
	log := env.Run("omx-runtime", "log", "--limit", "0")
	for _, ids := range acknowledged {
		for _, id := range ids {
			if count := strings.Count(log, `"`+id+`"`); count != 1 {
				t.Errorf("%s was acknowledged, and is in the log %d times", id, count)
			}
		}
	}
}

func TestUpstreamFilesAsAnEditorSavesThem(t *testing.T) {
	env := testenv.New(t, binDir)
	if err := os.CopyFS(env.Path(".omx"), os.DirFS("testdata/upstream")); err != nil {
		t.Fatal(err)
	}
	show := func() string {
		return env.Run("omx-runtime", "snapshot", "--json", "--now", "2027-01-02T17:00:00Z") + env.Run("omx-runtime", "goal", "status", "--json")
	}
	clean := show()
	if !strings.HasPrefix(clean, env.Read(".omx/state/snapshot.json")+"\n") {
		t.Errorf("the snapshot is not upstream's, byte for byte:\n%s", clean)
	}
	for _, name := range []string{".omx/state/events.json", ".omx/ultragoal/goals.json"} {
		env.Write(name, "\ufeff"+strings.ReplaceAll(env.Read(name), "\n", "\r\n"))
	}
	if got := show(); got != clean {
		t.Errorf("with a BOM and CRLF: got %s\nwant %s", got, clean)
	}
}

// fill records count events: dispatches that are delivered, and messages that stay unread.
func fill(b *testing.B, dir statedir.Dir, count int) {
	err := dir.Update(b.Context(), func(tx *store.Tx[*engine.State]) error {
		for i := range count / 4 {
			id := fmt.Sprintf("%08x-2172-4cba-b838-61707a73cc27", uint32(i)*2654435761)
			err := tx.Emit(
				engine.DispatchQueued{RequestID: id, Target: "worker-1"},
				engine.DispatchNotified{RequestID: id, Channel: "tmux"},
				engine.DispatchDelivered{RequestID: id},
				engine.MailboxMessageCreated{MessageID: id, FromWorker: "worker-1", ToWorker: "worker-2", Body: "Task 1 is done"},
			)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkExec times the whole process. The long log may cost twice the short one, and 10 ms.
func BenchmarkExec(b *testing.B) {
	for _, events := range []int{100, 100_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			env := testenv.New(b, binDir)
			fill(b, statedir.At(env.Path(".omx/state")), events)
			for b.Loop() {
				env.Run("omx-runtime", "exec", queue(fmt.Sprintf("%x", rand.Uint64())))
			}
		})
	}
}

// BenchmarkWholeLog times the commands that read every event. Both should pass 200,000 a second.
func BenchmarkWholeLog(b *testing.B) {
	const events = 100_000
	env := testenv.New(b, binDir)
	fill(b, statedir.At(env.Path(".omx/state")), events)
	for name, args := range map[string][]string{"verify": {"verify"}, "replay": {"snapshot", "--at", fmt.Sprint(events)}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				env.Run("omx-runtime", args...)
			}
			b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
		})
	}
}
