package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/jsondoc"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/project"
	"omx/shared/safefile"
)

const maxModeFile = 16 << 20

var (
	// continuingModes keep the agent working. The first that is active speaks for the
	// others, which it may have started as its own stages.
	continuingModes = []string{"autopilot", "ralph", "ultrawork"}
	// endings are the values of current_phase and run_outcome with which upstream's
	// prompts end a mode, or wait for the person.
	endings = []string{
		"complete", "completed", "done", "finish", "finished", "failed", "cancelled", "canceled",
		"blocked", "blocked_on_user", "blocked-on-user",
	}
)

// mode is an active workflow mode.
type mode struct {
	name, phase, task        string
	iteration, maxIterations int // the limit is 0 if there is none
	written                  time.Time
}

// activeMode reads the state files itself, since starting the state server for each
// turn would take longer than all else. It returns nil if none is active.
func activeMode(p project.Project, caller string) *mode {
	data, err := p.Open()
	if err != nil {
		return nil
	}
	defer data.Close()
	session, err := project.Session(data, caller)
	if err != nil {
		return nil
	}
	for _, name := range continuingModes {
		if m, active := readMode(data, name, session, caller); active {
			return &m
		}
	}
	return nil
}

// readMode reads the session's state of a mode, or else the project's.
func readMode(data *safefile.Dir, name, session, caller string) (m mode, active bool) {
	file := path.Join("state/sessions", session, name+"-state.json")
	info, err := data.Root().Stat(file)
	inherited := errors.Is(err, fs.ErrNotExist)
	if inherited {
		file = path.Join("state", name+"-state.json")
		info, err = data.Root().Stat(file)
	}
	if err != nil {
		return mode{}, false
	}
	state, err := jsondoc.Load(data, file, maxModeFile)
	if err != nil || !state.IsTrue("active") {
		return mode{}, false
	}
	for _, key := range []string{"current_phase", "run_outcome"} {
		if slices.Contains(endings, strings.ToLower(strings.TrimSpace(state.Text(key)))) {
			return mode{}, false
		}
	}
	for _, key := range []string{"owner_omx_session_id", "owner_codex_session_id"} {
		if inherited && !slices.Contains([]string{"", session, caller}, state.Text(key)) {
			return mode{}, false
		}
	}
	number := func(key string) int {
		value, _ := strconv.ParseFloat(strings.Trim(string(state.Get(key)), `"`), 64)
		return int(min(value, 1e9))
	}
	return mode{
		name: name, phase: state.Text("current_phase"), task: state.Text("task_description"),
		iteration: number("iteration"), maxIterations: number("max_iterations"), written: info.ModTime(),
	}, true
}

func (m *mode) isSpent() bool { return m.maxIterations > 0 && m.iteration >= m.maxIterations }

// countIteration records that the mode goes round again. If that fails, the turn's own limits still hold.
func (m *mode) countIteration(ctx context.Context, e event) {
	m.iteration++
	_, _ = e.ask(ctx, modeProduct, "write", m.name, "--iteration", strconv.Itoa(m.iteration))
}

func (m *mode) summary() string {
	progress := fmt.Sprint("iteration ", m.iteration)
	if m.maxIterations > 0 {
		progress += fmt.Sprint(" of ", m.maxIterations)
	}
	if m.phase != "" {
		progress += ", phase " + page.Line(m.phase, 40)
	}
	if m.task != "" {
		progress += fmt.Sprintf(", task %q", page.Line(m.task, 200))
	}
	return fmt.Sprintf("The mode %s is still active (%s).", m.name, progress)
}

func (m *mode) advice() string {
	end := fmt.Sprintf("%s state write %s --active=false --current-phase", proc.Invocation(), m.name)
	return fmt.Sprintf("Go on with the task, and verify the result. When it is done, run `%s complete`. "+
		"If it cannot be done, or you need the user, run `%[1]s cancelled` and say so.", end)
}
