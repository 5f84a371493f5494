// Package terminal opens tagged tmux panes for a team's programs, reads their screens and types into them.
package terminal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/tmux"
)

// tagOption marks a pane as ours. Unlike a pane's id it does not outlive the
// pane, and a pane that someone splits off does not inherit it.
const tagOption = "@omx_tag"

// Server is a tmux server. The zero value is the one that plain `tmux` would talk to.
type Server struct{ tmux.Client }

// At returns the server that listens on a socket.
func At(socket string) Server { return Server{tmux.Client{Socket: socket}} }

// Window describes a window with one pane, which stays when its program ends.
type Window struct {
	Session string
	Name    string
	Tag     string // one word, by which Tagged finds the pane again
	Dir     string
	Env     []string // NAME=value; the window that makes the session sets them for all later ones
	Command []string // at least two words, which no shell reads
}

// Open makes the window, and if need be its session and the server. The pane is
// tagged in the same step, and nobody's view changes. It returns the program's
// process id, and needs tmux 3.2.
func (s Server) Open(ctx context.Context, w Window) (pid int, err error) {
	pid, err = s.open(ctx, w, "new-window", "-t", "="+w.Session+":")
	if errors.Is(err, tmux.ErrNoTarget) || errors.Is(err, tmux.ErrNoServer) {
		return s.OpenSession(ctx, w)
	}
	return pid, err
}

// OpenSession is Open for a session that does not exist yet.
func (s Server) OpenSession(ctx context.Context, w Window) (pid int, err error) {
	return s.open(ctx, w, "new-session", "-s", w.Session, "-x", "200", "-y", "50")
}

// open sends its commands on stdin, where other users cannot read the variables.
func (s Server) open(ctx context.Context, w Window, create ...string) (pid int, err error) {
	unique := rand.Text()
	target := "=" + w.Session + ":=" + unique
	create = append(create, "-d", "-P", "-F", "#{pane_pid}", "-n", unique, "-c", strings.ReplaceAll(w.Dir, "#", "##"))
	for _, variable := range w.Env {
		create = append(create, "-e", variable)
	}
	script := scriptOf(
		slices.Concat(create, []string{"--"}, w.Command),
		[]string{"set-option", "-t", target, "destroy-unattached", "off"},
		// If this is on and nobody is attached, the server was started just now, and would end with this call.
		[]string{"if-shell", "-F", "#{S:#{?session_attached,1,}}", "", "set-option -s exit-unattached off"},
		[]string{"set-option", "-p", "-t", target, tagOption, w.Tag},
		[]string{"set-option", "-p", "-t", target, "remain-on-exit", "on"},
		[]string{"rename-window", "-t", target, w.Name},
	)
	commands := [][]string{{"source-file", "-"}}
	if create[0] == "new-session" {
		commands = slices.Insert(commands, 0, []string{"start-server"})
	}
	output, err := s.RunAll(ctx, script, commands...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(output))
}

// scriptOf spells commands as one line of tmux's language, in which the first
// that fails ends the rest.
func scriptOf(commands ...[]string) string {
	var script strings.Builder
	for _, command := range commands {
		for _, word := range command {
			script.WriteByte('"')
			for _, b := range []byte(word) {
				if b < ' ' || b > '}' || strings.IndexByte(`"\$#`, b) >= 0 {
					fmt.Fprintf(&script, `\%03o`, b)
				} else {
					script.WriteByte(b)
				}
			}
			script.WriteString(`" `)
		}
		script.WriteString("; ")
	}
	return script.String() + "\n"
}

// Pane is a pane that Open made.
type Pane struct {
	ID     string
	Tag    string
	PID    int       // of its program, which leads a process group
	Dead   bool      // its program has ended
	Exit   string    // how, as in "code 1" or "signal 9", if tmux knows
	Output time.Time // when its window last had output, to the second
}

// Tagged returns the panes whose tag starts with prefix. Without a server there are none.
func (s Server) Tagged(ctx context.Context, prefix string) ([]Pane, error) {
	const format = "#{" + tagOption + "}|#{pane_id}|#{pane_pid}|#{pane_dead}|#{window_activity}|" +
		"#{?pane_dead_signal,signal #{pane_dead_signal},code #{pane_dead_status}}"
	output, err := s.Run(ctx, "list-panes", "-a", "-F", format)
	if errors.Is(err, tmux.ErrNoServer) || errors.Is(err, tmux.ErrNoTarget) {
		return nil, nil
	}
	var panes []Pane
	seen := make(map[string]bool) // a window may be linked into several sessions
	for line := range strings.Lines(output) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "|")
		if len(fields) != 6 || fields[0] == "" || !strings.HasPrefix(fields[0], prefix) || seen[fields[1]] {
			continue
		}
		seen[fields[1]] = true
		pid, _ := strconv.Atoi(fields[2])
		activity, _ := strconv.ParseInt(fields[4], 10, 64)
		panes = append(panes, Pane{
			ID: fields[1], Tag: fields[0], PID: pid, Dead: fields[3] == "1",
			Exit: strings.TrimSuffix(fields[5], "code "), Output: time.Unix(activity, 0),
		})
	}
	return panes, err
}

// Close closes a pane, if it still carries its tag.
func (s Server) Close(ctx context.Context, pane Pane) error {
	_, err := s.Run(ctx, pane.ifTagged("kill-pane -t "+pane.ID, "")...)
	if errors.Is(err, tmux.ErrNoServer) || errors.Is(err, tmux.ErrNoTarget) {
		return nil
	}
	return err
}

// ifTagged returns a command that looks at the tag and acts in one step.
func (p Pane) ifTagged(then, otherwise string) []string {
	live := "#{==:#{" + tagOption + "}," + p.Tag + "}"
	return []string{"if-shell", "-F", "-t", p.ID, live, then, otherwise}
}
