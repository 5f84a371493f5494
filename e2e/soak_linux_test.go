package e2e

import (
	"context"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"omx/shared/eventlog"
	"omx/shared/safefile"
	"omx/shared/testenv"
	"omx/shared/tmux"
)

var soakTime = flag.Duration("soak", 20*time.Second, "how long the soak runs")

// overtime is how much longer the soak may run for a call to be killed, and one to meet a full disk.
const overtime = 2 * time.Minute

// diskVar names the folder on which the soak's second process mounts its disk.
const diskVar = "OMX_TEST_DISK"

// soak is one project that every product works on, while processes are killed and
// the disk fills up.
type soak struct {
	*testenv.Env
	t     *testing.T
	panes tmux.Client
	ctx   context.Context // ends when the time is up
	// spells counts the starts and ends of a full disk, so it is odd during one.
	spells atomic.Int64

	mu      sync.Mutex
	victims map[*os.Process]bool // whether each running process has been killed
	acked   map[string][]string  // the tokens that were acknowledged, by the file that must have them
	counts  map[string]int
}

func TestSoak(t *testing.T) {
	t.Parallel()
	disk := os.Getenv(diskVar)
	if disk == "" {
		runInOwnMounts(t)
		return
	}
	if err := syscall.Mount("soak", disk, "tmpfs", 0, "size=512m"); err != nil {
		t.Fatal(err)
	}
	env := testenv.New(t, binDir)
	ctx, cancel := context.WithTimeout(t.Context(), *soakTime+overtime)
	defer cancel()
	s := &soak{
		Env: env, t: t, panes: testenv.Tmux(env), ctx: ctx,
		victims: map[*os.Process]bool{}, acked: map[string][]string{}, counts: map[string]int{},
	}
	s.prepare()

	var group sync.WaitGroup
	for _, work := range append(s.clients(), s.killAtRandom, s.fillDisk) {
		group.Go(work)
	}
	// On a busy machine the time can be up before the disk has once been full.
	time.Sleep(*soakTime)
	for len(s.untried()) > 0 && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
	cancel()
	group.Wait()

	s.verify()
	for _, what := range slices.Sorted(maps.Keys(s.counts)) {
		t.Logf("%7d %s", s.counts[what], what)
	}
	for _, what := range s.untried() {
		t.Errorf("there were no %s", what)
	}
}

// untried returns the hardships that no call has met yet.
func (s *soak) untried() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc([]string{killedCalls, refusedCalls}, func(what string) bool { return s.counts[what] > 0 })
}

// runInOwnMounts runs the test again in a user namespace, where it may mount a
// small disk that nothing else on the machine sees.
func runInOwnMounts(t *testing.T) {
	testenv.Require(t, "tmux")
	disk, err := os.MkdirTemp("", "soak") //nolint:usetesting // tmux's socket needs a short path
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(disk)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-soak="+soakTime.String())
	cmd.Env = append(os.Environ(), diskVar+"="+disk, "TMPDIR="+disk, "GOTMPDIR=", builtVar+"="+binDir)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	if cmd.Process == nil && os.Getenv("CI") != "true" {
		t.Skipf("user namespaces are not available: %v", err)
	}
	t.Logf("\n%s", output)
	if err != nil {
		t.Fatal(err)
	}
}

// pause sleeps for up to limit, and reports whether there is time left.
func (s *soak) pause(limit time.Duration) bool {
	select {
	case <-s.ctx.Done():
		return false
	case <-time.After(rand.N(limit)):
		return true
	}
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// expose lets a process be killed until the returned function, which says
// whether it was, is called.
func (s *soak) expose(process *os.Process) (killed func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.victims[process] = false
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		defer delete(s.victims, process)
		return s.victims[process]
	}
}

func (s *soak) killAtRandom() {
	for s.pause(200 * time.Millisecond) {
		if rand.N(20) == 0 {
			pids := testenv.PanePIDs(s.ctx, s.panes)
			if len(pids) > 0 && syscall.Kill(-pids[rand.N(len(pids))], syscall.SIGKILL) == nil {
				s.count("workers and supervisors killed")
			}
		}
		s.mu.Lock()
		if running := slices.Collect(maps.Keys(s.victims)); len(running) > 0 {
			victim := running[rand.N(len(running))]
			s.victims[victim] = true
			_ = victim.Kill() // it may have just ended
		}
		s.mu.Unlock()
	}
}

// fillDisk now and then takes all free space, and keeps taking what others free.
func (s *soak) fillDisk() {
	block := make([]byte, 1<<20)
	for s.pause(8 * time.Second) {
		ballast, err := os.Create(filepath.Join(s.Home, "ballast"))
		if err != nil {
			s.t.Error(err)
			return
		}
		s.spells.Add(1)
		for range 1 + rand.N(20) {
			for err = nil; err == nil; {
				_, err = ballast.Write(block)
			}
			time.Sleep(100 * time.Millisecond)
		}
		// Removing it would free nothing while a child that is being started still has it open.
		if err := errors.Join(ballast.Truncate(0), ballast.Close()); err != nil {
			s.t.Error(err)
		}
		s.spells.Add(1)
		s.count("times the disk was full")
	}
}

const (
	killedCalls  = "calls killed"
	refusedCalls = "calls refused on a full disk"
)

// attempt makes one call, which may fail only if it is killed or the disk is full.
func (s *soak) attempt(name string, call func() (killed bool, err error)) bool {
	before := s.spells.Load()
	killed, err := call()
	switch {
	case err == nil:
		s.count(name)
	case killed:
		s.count(killedCalls)
	case before%2 == 1 || before != s.spells.Load():
		s.count(refusedCalls)
	default:
		s.t.Errorf("%s: %.1000v", name, err)
	}
	return err == nil
}

func (s *soak) acknowledge(file, token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.acked[file] = append(s.acked[file], token)
}

func (s *soak) verify() {
	for file, tokens := range s.acked {
		stored := map[string]bool{}
		for _, token := range tokenPattern.FindAllString(s.Read(file), -1) {
			stored[token] = true
		}
		if lost := slices.DeleteFunc(tokens, func(token string) bool { return stored[token] }); len(lost) > 0 {
			s.t.Errorf("%s lost %d acknowledged writes, the first being %s", file, len(lost), lost[0])
		}
	}
	s.Run("omx", "state", "read", "team")
	s.Run("omx", "project-memory", "read")
	s.Run("omx", "runtime", "verify")
	s.Run("omx", "goal", "verify")
	s.Run("git", "fsck", "--no-dangling")

	streams, _ := filepath.Glob(s.Path(".omx/events/*.jsonl"))
	teams, _ := filepath.Glob(filepath.Join(s.Home, ".local/state/omx/teams/*/runtime.jsonl"))
	if len(streams) != 2 || len(teams) == 0 {
		s.t.Errorf("the streams are %q and %q", streams, teams)
	}
	for _, path := range append(streams, teams...) {
		if err := verifyStream(path); err != nil {
			s.t.Error(err)
		}
	}
	wantNoProcesses(s.t, s.Env)
}

func verifyStream(path string) error {
	dir, err := safefile.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	_, err = eventlog.Open(dir, filepath.Base(path)).Verify(func(eventlog.Record) error { return nil })
	return err
}
