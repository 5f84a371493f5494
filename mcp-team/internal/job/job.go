// Package job keeps a team's folder in the user's state folder, where no sandboxed
// agent can write: the launch record, the log, the outboxes and the worktrees.
package job

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/runtimecore/store"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
	"omx/shared/userdir"
)

const (
	launchFile    = "launch.json"
	launchVersion = 2 // version 1 lacks the last four fields
	logName       = "runtime"
	idPrefix      = "omx-"
)

// Launch is what was settled when a team started. It never changes.
type Launch struct {
	Version      int                      `json:"v"`
	ID           string                   `json:"id"`
	Name         string                   `json:"name"`
	Dir          string                   `json:"dir"` // where the leader works
	StartedAt    time.Time                `json:"started_at"`
	Repo         *repo.Repo               `json:"repo,omitzero"` // nil outside git
	Programs     map[string]agent.Program `json:"programs"`      // by agent type
	Sandbox      agent.Sandbox            `json:"sandbox"`
	CheckSeconds int                      `json:"check_seconds"`
	Checks       []string                 `json:"checks,omitempty"` // the team's; without any, those of the completed tasks
	Copy         []string                 `json:"copy,omitempty"`   // from the checkout to each worktree; relative to the top
	Setup        string                   `json:"setup,omitempty"`
	Leader       string                   `json:"leader_session,omitempty"` // the Codex session that started the team
}

// Job is a team's open folder.
type Job struct {
	Launch
	Path   string
	Store  *store.Store[*team.State]
	folder *safefile.Dir
}

// Root returns the folder that holds all jobs. It need not exist.
func Root() (string, error) { return userdir.State("teams") }

// Create makes a job, whose log begins with what begin emits. It fills in the
// launch's version, id, time and branch prefix.
func Create(ctx context.Context, root string, launch Launch, begin func(*team.Tx) error) (*Job, error) {
	if err := safefile.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	launch.Version, launch.StartedAt = launchVersion, time.Now().UTC()
	for stamp := launch.StartedAt.UnixMilli(); ; stamp++ {
		launch.ID = idPrefix + strconv.FormatInt(stamp, 36)
		if err := os.Mkdir(filepath.Join(root, launch.ID), 0o700); err == nil {
			break
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	if launch.Repo != nil {
		launch.Repo.Prefix = repo.BranchRoot + launch.Label() + "/"
	}
	path := filepath.Join(root, launch.ID)
	folder, err := safefile.Open(path)
	if err != nil {
		return nil, err
	}
	j := newJob(path, folder, launch)
	if err := j.write(ctx, begin); err != nil {
		j.Discard()
		return nil, err
	}
	return j, nil
}

// write saves the launch record last, since a folder without one is no job.
func (j *Job) write(ctx context.Context, begin func(*team.Tx) error) error {
	// The supervisor builds the cache, so that the caller does not wait for it.
	if _, err := store.Open(j.folder, team.Machine(), store.Options{Name: logName, NoCache: true}).Update(ctx, begin); err != nil {
		return err
	}
	if err := os.MkdirAll(j.Outbox(team.Leader), 0o700); err != nil {
		return err
	}
	data, err := jsondoc.Marshal(j.Launch)
	if err != nil {
		return err
	}
	return j.folder.Replace(launchFile, data, 0o600)
}

// Open opens the job in a folder.
func Open(path string) (*Job, error) {
	launch, err := readLaunch(path)
	if err != nil {
		return nil, err
	}
	folder, err := safefile.Open(path)
	if err != nil {
		return nil, err
	}
	return newJob(path, folder, launch), nil
}

// OpenOutbox opens the job that an outbox belongs to, and names its worker.
func OpenOutbox(outbox string) (j *Job, worker string, err error) {
	j, err = Open(filepath.Dir(filepath.Dir(outbox)))
	return j, filepath.Base(outbox), err
}

func newJob(path string, folder *safefile.Dir, launch Launch) *Job {
	return &Job{launch, path, store.Open(folder, team.Machine(), store.Options{Name: logName}), folder}
}

func readLaunch(folder string) (Launch, error) {
	var launch Launch
	path := filepath.Join(folder, launchFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return launch, err
	}
	if err := jsondoc.Unmarshal(data, &launch); err != nil {
		return launch, fault.New(fault.Damaged, "%s: %w", path, err)
	}
	if launch.Version < 1 || launch.Version > launchVersion {
		return launch, fault.New(fault.Damaged, "%s has the format version %d; update this program", path, launch.Version)
	}
	return launch, nil
}

// Close releases the folder.
func (j *Job) Close() { j.folder.Close() }

// Discard deletes a job that never ran.
func (j *Job) Discard() {
	j.Close()
	os.RemoveAll(j.Path)
}

// Label names the job in tmux and in git.
func (l Launch) Label() string { return l.Name + "-" + strings.TrimPrefix(l.ID, idPrefix) }

// Update records what work emits.
func (j *Job) Update(ctx context.Context, work func(*team.Tx) error) error {
	_, err := j.Store.Update(ctx, work)
	return err
}

// Board returns the team's present state.
func (j *Job) Board() (board team.Board, err error) {
	err = j.Store.View(func(tx *team.Tx) error {
		board = tx.State.Board()
		return nil
	})
	return board, err
}

// Facts returns what holds for the team as a whole.
func (j *Job) Facts() (facts team.Facts, err error) {
	err = j.Store.View(func(tx *team.Tx) error {
		facts = tx.State.Facts()
		return nil
	})
	return facts, err
}

// Alone runs work while no other process integrates or cleans up the job.
func (j *Job) Alone(ctx context.Context, work func() error) error {
	return j.folder.WithLock(ctx, "leader", func(*safefile.Dir) error { return work() })
}
