package team

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/runtimecore/engine"
)

// MaxOffers is how often a worker that does not answer is told of work.
const MaxOffers = 3

// Board is a copy of a team's state, with what follows from it.
type Board struct {
	Facts
	Tasks   []Task
	Ready   []Task // pending, with all prerequisites completed
	Workers []Worker
	Mail    []engine.Message // the leader's unread messages
}

// Worker is a member with its state.
type Worker struct {
	Member
	State     engine.WorkerState // empty before its first start
	Reason    string
	Since     time.Time
	Starts    int
	Retired   bool      // it takes no more tasks
	HasWork   bool      // a ready task could be its own
	Unread    int       // messages that it has not acknowledged
	StopAckAt time.Time // when it acknowledged the request to stop
	Notices   []string  // the ids of its pending dispatches
	OfferedAt time.Time // when it was last offered work that it has not asked for
}

// Board copies the state.
func (s *State) Board() Board {
	board := Board{Facts: s.Facts(), Tasks: s.Tasks(), Mail: s.Unread(Leader)}
	for _, task := range board.Tasks {
		if task.Status == Pending && s.unmet(task) == nil {
			board.Ready = append(board.Ready, task)
		}
	}
	dispatches := s.OpenDispatches()
	for _, member := range s.Members() {
		worker := s.Describe(member)
		for _, task := range board.Ready {
			if !worker.Retired && s.isFor(task, member.Name) {
				worker.HasWork = true
			}
		}
		for _, dispatch := range dispatches {
			if dispatch.Target != member.Name {
				continue
			}
			if dispatch.Status == engine.Pending {
				worker.Notices = append(worker.Notices, dispatch.RequestID)
			}
			if member.Offers > 0 && strings.HasPrefix(dispatch.RequestID, offerPrefix) {
				worker.OfferedAt = dispatch.CreatedAt
			}
		}
		board.Workers = append(board.Workers, worker)
	}
	return board
}

// Describe returns a member with its state, but without what only a Board works out.
func (s *State) Describe(member Member) Worker {
	state, _ := s.Worker(member.Name)
	stop, _ := s.Message(member.StopMessage)
	return Worker{
		Member: member, State: state.State, Reason: state.Reason, Since: state.Since, Starts: state.Starts,
		Retired: s.retired(member), Unread: len(s.Unread(member.Name)), StopAckAt: stop.DeliveredAt,
	}
}

// Running reports whether the worker's program is thought to run.
func (w Worker) Running() bool { return w.State != "" && w.State != engine.Stopped }

// Counts is the number of tasks with each status.
type Counts struct {
	Total      int `json:"total"`
	Pending    int `json:"pending"`
	Blocked    int `json:"blocked"` // pending, but waiting for others
	InProgress int `json:"in_progress"`
	Completed  int `json:"completed"`
	Failed     int `json:"failed"`
}

// Counts counts the tasks.
func (b Board) Counts() Counts {
	by := make(map[Status]int)
	for _, task := range b.Tasks {
		by[task.Status]++
	}
	return Counts{len(b.Tasks), len(b.Ready), by[Pending] - len(b.Ready), by[InProgress], by[Completed], by[Failed]}
}

// Running is the status of a team that has open tasks.
const Running Status = "running"

// Status is Running until every task has ended, and then Completed only if every task is.
func (b Board) Status() Status {
	switch counts := b.Counts(); {
	case counts.Completed+counts.Failed < counts.Total:
		return Running
	case counts.Failed > 0:
		return Failed
	}
	return Completed
}

// Held returns the task that a worker holds, if any.
func (b Board) Held(w Worker) (Task, bool) {
	number, err := strconv.Atoi(w.Task)
	if err != nil {
		return Task{}, false
	}
	return b.Tasks[number-1], true
}

// Checks returns the distinct checks of the tasks that have a status, or of all for "".
func (b Board) Checks(status Status) (checks []string) {
	for _, task := range b.Tasks {
		if task.Check != "" && cmp.Or(status, task.Status) == task.Status && !slices.Contains(checks, task.Check) {
			checks = append(checks, task.Check)
		}
	}
	return checks
}
