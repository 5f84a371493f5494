// Package lsp runs language servers: it starts one on first need, keeps it in
// step with the disk, replaces it after a crash and stops it when it is idle.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
)

// NotReady is the code of an error about a server that has not answered in time.
const NotReady fault.Code = "not_ready"

const (
	maxServers = 8
	// retryAfter is how long a program that failed to start is left alone.
	retryAfter = 30 * time.Second
)

// Pool holds the running servers. The zero value is ready.
type Pool struct {
	mu    sync.Mutex
	slots []*slot // the one used last is at the end
}

// slot is the place of one server. Whoever holds turn may use the other fields.
type slot struct {
	name, root string
	turn       chan struct{}

	server   *Server
	setup    string // the command and sandbox that it was started with
	idle     *time.Timer
	lastUse  time.Time
	failure  error
	failedAt time.Time
}

// With runs work alone on a server that knows the disk as it is now, for the file
// at path. The error has the code NotReady if time ran out, and
// workspace.MissingProgram if there is no server to ask.
func (p *Pool) With(ctx context.Context, w *workspace.Workspace, config Config, path string, work func(*Server) error) error {
	specs := config.For(path)
	if len(specs) == 0 {
		return fault.New(workspace.MissingProgram,
			"no language server is known for %s files; name one under [code_intel.servers] in the user's omx/config.toml", filepath.Ext(source.TypedName(path)))
	}
	dir, top := filepath.Dir(path), w.RootOf(path)
	var failure error
	for _, spec := range specs {
		program, ok := spec.Find(dir, top)
		if !ok {
			continue
		}
		started, err := p.slotFor(spec.Name, spec.rootFor(dir, top)).use(ctx, w, spec, program, config.Idle, work)
		if ctx.Err() != nil && err != nil {
			return fault.New(NotReady, "%s is not ready after %v; ask again", spec.Name, config.Timeout)
		}
		if started {
			return err
		}
		failure = err
	}
	if failure != nil {
		return fault.New(workspace.MissingProgram, "%w", failure)
	}
	return fault.New(workspace.MissingProgram, "%s is not on PATH (%s)", specs[0].Name, specs[0].Install)
}

func (p *Pool) slotFor(name, root string) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := &slot{name: name, root: root, turn: make(chan struct{}, 1)}
	if i := slices.IndexFunc(p.slots, func(s *slot) bool { return s.name == name && s.root == root }); i >= 0 {
		s = p.slots[i]
		p.slots = slices.Delete(p.slots, i, i+1)
	}
	p.slots = append(p.slots, s)
	for _, old := range p.slots[:max(0, len(p.slots)-maxServers)] {
		old.stopIfIdle()
	}
	return s
}

// Close stops the servers that are not at work. The others end with this process.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		s.stopIfIdle()
	}
}

// IsRunning reports whether a server of this name is up.
func (p *Pool) IsRunning(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.slots, func(s *slot) bool {
		if s.name != name {
			return false
		}
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
			return s.server != nil && s.server.isAlive()
		default:
			return true
		}
	})
}

func (s *slot) use(ctx context.Context, w *workspace.Workspace, spec *Spec, program string, idle time.Duration, work func(*Server) error) (started bool, err error) {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return false, ctx.Err()
	}
	defer func() {
		if s.idle != nil {
			s.idle.Stop()
		}
		s.lastUse, s.idle = time.Now(), time.AfterFunc(idle, func() { s.stopAfter(idle) })
		<-s.turn
	}()
	argv := append([]string{program}, spec.Command[1:]...)
	if setup := fmt.Sprint(argv, w.SandboxID); setup != s.setup {
		s.stop()
		s.setup, s.failure = setup, nil
	}
	const attempts = 3 // a restart for changes on disk, and one after a crash
	for range attempts {
		if err := s.start(ctx, w, spec, argv); err != nil {
			return false, err
		}
		s.server.workspace = w
		err = s.server.sync(ctx)
		if err == nil {
			err = work(s.server)
		}
		if err == nil || (!errors.Is(err, errOutdated) && s.server.isAlive()) {
			return true, err
		}
		if !errors.Is(err, errOutdated) {
			err = fmt.Errorf("%s keeps stopping: %s", spec.Name, s.server.lastWords())
		}
		s.stop()
	}
	return true, err
}

func (s *slot) start(ctx context.Context, w *workspace.Workspace, spec *Spec, argv []string) (err error) {
	if s.server != nil && !s.server.isAlive() {
		s.stop()
	}
	if s.server == nil {
		if s.failure != nil && time.Since(s.failedAt) < retryAfter {
			return s.failure
		}
		s.server, err = startServer(ctx, w, spec, s.root, argv)
	}
	if err == nil {
		err = s.server.awaitStart(ctx)
	}
	if err != nil && ctx.Err() == nil { // a slow start goes on for the next call
		s.stop()
		s.failure, s.failedAt = fmt.Errorf("%s did not start: %w", spec.Name, err), time.Now()
		return s.failure
	}
	return err
}

// stopAfter waits for its turn, since whoever holds that need not set another timer.
func (s *slot) stopAfter(idle time.Duration) {
	s.turn <- struct{}{}
	if time.Since(s.lastUse) >= idle {
		s.stop()
	}
	<-s.turn
}

func (s *slot) stopIfIdle() {
	select {
	case s.turn <- struct{}{}:
		s.stop()
		<-s.turn
	default:
	}
}

func (s *slot) stop() {
	if s.server != nil {
		s.server.stop()
		s.server = nil
	}
}
