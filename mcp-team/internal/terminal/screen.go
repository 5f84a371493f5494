package terminal

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
)

// Screen is what a pane's program shows, even while a person scrolls the pane.
type Screen struct {
	Title            string
	Rows             []string // one for each row, with the escape sequences of its colours
	CursorX, CursorY int
	CursorVisible    bool
	Scrolling        bool // in copy mode, or another mode of tmux's own
}

// Screens returns the screens of panes, in their order, with one run of tmux.
func (s Server) Screens(ctx context.Context, panes ...Pane) ([]Screen, error) {
	if len(panes) == 0 {
		return nil, nil
	}
	separator := rand.Text()
	var commands [][]string
	for _, pane := range panes {
		commands = append(commands,
			[]string{"display-message", "-p", "-t", pane.ID, separator + "#{cursor_x} #{cursor_y} #{cursor_flag} #{pane_in_mode}\n#{pane_title}"},
			[]string{"capture-pane", "-p", "-e", "-t", pane.ID})
	}
	output, err := s.RunAll(ctx, "", commands...)
	if err != nil {
		return nil, err
	}
	var screens []Screen
	for _, part := range strings.Split(output, separator)[1:] {
		lines := strings.Split(strings.TrimSuffix(part, "\n"), "\n")
		var screen Screen
		var modes int
		if _, err := fmt.Sscan(lines[0], &screen.CursorX, &screen.CursorY, &screen.CursorVisible, &modes); err != nil || len(lines) < 2 {
			return nil, fmt.Errorf("tmux described a pane as %q", lines[0])
		}
		screen.Title, screen.Rows, screen.Scrolling = lines[1], lines[2:], modes > 0
		screens = append(screens, screen)
	}
	return screens, nil
}

// Paste gives text to a pane's program as pasted text, if the pane still carries
// its tag. Unlike keys, it is not taken by copy mode or copied to synchronized panes.
func (s Server) Paste(ctx context.Context, pane Pane, text string) error {
	return s.write(ctx, pane, text, "-p")
}

// Enter is Paste for the Enter key.
func (s Server) Enter(ctx context.Context, pane Pane) error {
	return s.write(ctx, pane, "\n", "")
}

func (s Server) write(ctx context.Context, pane Pane, text, flags string) error {
	buffer := "omx-" + rand.Text()
	paste := fmt.Sprintf("paste-buffer -d %s -b %s -t %s", flags, buffer, pane.ID)
	drop := "delete-buffer -b " + buffer
	// Pasting into a dead pane crashes the server of tmux 3.3.
	pasteIfAlive := fmt.Sprintf("if-shell -F -t %s '#{pane_dead}' '%s' '%s'", pane.ID, drop, paste)
	_, err := s.RunAll(ctx, text, []string{"load-buffer", "-b", buffer, "-"}, pane.ifTagged(pasteIfAlive, drop))
	return err
}
