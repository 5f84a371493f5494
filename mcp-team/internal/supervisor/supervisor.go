// Package supervisor is the process that runs a team: it starts and watches the
// workers, answers their requests, commits their work and delivers notices.
//
// All that it must not forget is in the log or in a pane's tag, so it may be killed
// at any moment, and another carries on.
package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"omx/mcp-team/internal/activity"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/mcp-team/internal/watch"
	"omx/runtimecore/engine"
)

const (
	// tick is how often the panes are looked at.
	tick      = time.Second
	leaseTerm = 10 * time.Minute
)

type supervisor struct {
	job      *job.Job
	server   terminal.Server
	self     string // the path of this program
	log      *log.Logger
	requests *watch.Watch // on the outboxes

	seating sync.RWMutex // guards seats
	seats   map[string]*seat

	authority sync.Mutex // guards fence
	fence     engine.Fence
	queue     sync.Mutex  // held from reading the team's head to publishing the next
	folders   sync.Map    // a *sync.Mutex for each worker
	creating  sync.Mutex  // git cannot add two worktrees at once
	behind    atomic.Bool // the team branch could not be moved to the team's head

	// Only the loop that watches the panes uses these.
	sessions   activity.Finder
	searchedAt time.Time         // for sessions
	announced  map[string]string // the last notice about each worker, and for "" about the team
	hasLooked  bool              // at the panes

	// children counts the goroutines that run git or a check, which must end before we do.
	children sync.WaitGroup
}

// Run supervises a job until it is closed or ctx ends. It must run in a pane of
// the team's tmux server.
func Run(ctx context.Context, j *job.Job, logger *log.Logger) error {
	socket, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	if socket == "" {
		return errors.New("a supervisor runs in tmux; status or wait starts one there")
	}
	release, err := j.Supervise(ctx)
	if err != nil {
		return err
	}
	defer release()
	s := &supervisor{job: j, server: terminal.At(socket), seats: make(map[string]*seat), log: logger}
	s.self, err = os.Executable()
	if err != nil {
		return err
	}
	board, err := s.takeOver(ctx)
	if err != nil || !board.ClosedAt.IsZero() {
		return err
	}
	s.sessions.Since, s.announced, s.requests = j.StartedAt, make(map[string]string), watch.New()
	defer s.requests.Close()
	if err := cmp.Or(s.addSeat(team.Leader, ""), s.seatWorkers(board)); err != nil {
		return err
	}
	defer s.children.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.children.Go(func() { s.serveOutboxes(ctx) })
	s.children.Go(func() { s.note(s.tryChecks(ctx, board)) })
	s.children.Go(func() { s.note(s.warmQueue(ctx, board)) })
	return s.watchTeam(ctx)
}

func (s *supervisor) seatWorkers(board team.Board) error {
	for _, worker := range board.Workers {
		if err := s.addSeat(worker.Name, worker.Agent); err != nil {
			return err
		}
	}
	return nil
}

// takeOver acquires the lease under a new id, which fences off any former holder,
// and brings the team branch up to the log.
func (s *supervisor) takeOver(ctx context.Context) (board team.Board, err error) {
	err = s.job.Update(ctx, func(tx *team.Tx) error {
		board = tx.State.Board()
		if !board.ClosedAt.IsZero() {
			return nil
		}
		if err := s.acquire(tx); err != nil {
			return err
		}
		return tx.Emit(team.SupervisorStarted{PID: os.Getpid(), Socket: s.server.Socket})
	})
	if err == nil && s.job.Repo != nil && board.ClosedAt.IsZero() {
		s.catchUp()
	}
	return board, err
}

func (s *supervisor) acquire(tx *team.Tx) error {
	s.fence = engine.Fence{Owner: job.SupervisorRole, LeaseID: rand.Text()}
	return team.Do(tx, engine.AcquireAuthority(engine.NewLease(s.fence.Owner, s.fence.LeaseID, tx.Now.Add(leaseTerm))))
}

var errFenced = errors.New("another supervisor has the authority, or the team is closed")

// update records what work emits, if this supervisor still has the authority.
func (s *supervisor) update(ctx context.Context, work func(*team.Tx) error) error {
	s.authority.Lock()
	defer s.authority.Unlock()
	held := s.fence
	err := s.job.Update(ctx, func(tx *team.Tx) (err error) {
		switch lease := tx.State.Lease(); {
		case lease.LeaseID != held.LeaseID:
			return errFenced
		case !lease.Live(tx.Now): // the machine was asleep
			err = s.acquire(tx)
		case !lease.Live(tx.Now.Add(leaseTerm / 2)):
			err = team.Do(tx, engine.RenewAuthority(engine.NewLease(held.Owner, held.LeaseID, tx.Now.Add(leaseTerm))))
		}
		if err != nil {
			return err
		}
		return work(tx)
	})
	if err != nil {
		s.fence = held
	}
	return err
}

// note shows an error in the supervisor's pane. The next tick tries again.
func (s *supervisor) note(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		s.log.Print(err)
	}
}

// watchTeam acts on each change of the log, and looks at the panes once a tick.
func (s *supervisor) watchTeam(ctx context.Context) error {
	changes := watch.New(s.job.Store.Path())
	defer changes.Close()
	var board team.Board
	var panes map[string][]terminal.Pane
	var size int64
	var lookedAt, renewedAt time.Time
	for {
		began := time.Now()
		info, err := os.Stat(s.job.Store.Path())
		if err == nil && info.Size() != size {
			size = info.Size()
			board, err = s.job.Board()
			if err == nil {
				err = s.seatWorkers(board)
			}
		}
		if err != nil || !board.ClosedAt.IsZero() {
			return err
		}
		if time.Since(renewedAt) > time.Minute {
			renewedAt = began
			if errors.Is(s.update(ctx, func(*team.Tx) error { return nil }), errFenced) {
				return errFenced
			}
		}
		if time.Since(lookedAt) >= tick {
			lookedAt = began
			panes, err = s.job.Panes(ctx, s.server)
			if err == nil {
				err = s.tend(ctx, board, panes, began)
			}
			s.note(err)
			if s.behind.Load() {
				s.catchUp()
			}
		}
		s.announce(ctx, board)
		s.deliver(ctx, board, panes, began)
		// A busy log is read at most ten times a second.
		if changes.Wait(ctx, time.Until(lookedAt.Add(tick))) != nil {
			return nil
		}
		time.Sleep(time.Until(began.Add(tick / 10)))
	}
}
