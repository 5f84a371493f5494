package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tagOption marks a pane as ours. Unlike a pane's id it does not outlive the
// pane, and a pane that someone splits off does not inherit it.
const tagOption = "@omx_tag"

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
func (c Client) Open(ctx context.Context, w Window) (pid int, err error) {
	pid, err = c.open(ctx, w, "new-window", "-t", "="+w.Session+":")
	if errors.Is(err, ErrNoTarget) || errors.Is(err, ErrNoServer) {
		return c.OpenSession(ctx, w)
	}
	return pid, err
}

// OpenSession is Open for a session that does not exist yet.
func (c Client) OpenSession(ctx context.Context, w Window) (pid int, err error) {
	return c.open(ctx, w, "new-session", "-s", w.Session, "-x", "200", "-y", "50")
}

// open sends its commands on stdin, where other users cannot read the variables.
func (c Client) open(ctx context.Context, w Window, create ...string) (pid int, err error) {
	unique := rand.Text()
	target := "=" + w.Session + ":=" + unique
	create = append(create, "-d", "-P", "-F", "#{pane_pid}", "-n", unique, "-c", strings.ReplaceAll(w.Dir, "#", "##"))
	for _, variable := range w.Env {
		create = append(create, "-e", variable)
	}
	script := scriptOf(
		slices.Concat(create, []string{"--"}, w.Command),
		[]string{"set-option", "-t", target, "destroy-unattached", "off"},
		[]string{"set-option", "-p", "-t", target, tagOption, w.Tag},
		[]string{"set-option", "-p", "-t", target, "remain-on-exit", "on"},
		[]string{"rename-window", "-t", target, w.Name},
	)
	commands := [][]string{{"source-file", "-"}}
	if create[0] == "new-session" {
		commands = slices.Insert(commands, 0, []string{"start-server"})
	}
	output, err := c.RunAll(ctx, script, commands...)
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

// TaggedPane is a pane that Open made.
type TaggedPane struct {
	ID     string
	Tag    string
	PID    int       // of its program, which leads a process group
	Dead   bool      // its program has ended
	Exit   string    // how, as in "code 1" or "signal 9", if tmux knows
	Output time.Time // when its window last had output, to the second
}

// Tagged returns the panes whose tag starts with prefix. Without a server there are none.
func (c Client) Tagged(ctx context.Context, prefix string) ([]TaggedPane, error) {
	const format = "#{" + tagOption + "}|#{pane_id}|#{pane_pid}|#{pane_dead}|#{window_activity}|" +
		"#{?pane_dead_signal,signal #{pane_dead_signal},code #{pane_dead_status}}"
	output, err := c.Run(ctx, "list-panes", "-a", "-F", format)
	if errors.Is(err, ErrNoServer) || errors.Is(err, ErrNoTarget) {
		return nil, nil
	}
	var panes []TaggedPane
	seen := make(map[string]bool) // a window may be linked into several sessions
	for line := range strings.Lines(output) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "|")
		if len(fields) != 6 || fields[0] == "" || !strings.HasPrefix(fields[0], prefix) || seen[fields[1]] {
			continue
		}
		seen[fields[1]] = true
		pid, _ := strconv.Atoi(fields[2])
		activity, _ := strconv.ParseInt(fields[4], 10, 64)
		panes = append(panes, TaggedPane{
			ID: fields[1], Tag: fields[0], PID: pid, Dead: fields[3] == "1",
			Exit: strings.TrimSuffix(fields[5], "code "), Output: time.Unix(activity, 0),
		})
	}
	return panes, err
}

// Close closes a pane, if it still carries its tag.
func (c Client) Close(ctx context.Context, pane TaggedPane) error {
	_, err := c.Run(ctx, pane.ifTagged("kill-pane -t "+pane.ID, "")...)
	if errors.Is(err, ErrNoServer) || errors.Is(err, ErrNoTarget) {
		return nil
	}
	return err
}

// ifTagged returns a command that looks at the tag and acts in one step.
func (p TaggedPane) ifTagged(then, otherwise string) []string {
	live := "#{==:#{" + tagOption + "}," + p.Tag + "}"
	return []string{"if-shell", "-F", "-t", p.ID, live, then, otherwise}
}
