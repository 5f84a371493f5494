package tmux

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Pane is what a pane showed at one moment.
type Pane struct {
	// ID is the pane's id, such as "%3". A new server uses the same ids again.
	ID string
	// Server differs between servers, and after a restart.
	Server string
	// Height is the number of rows on the screen.
	Height int
	// Lines has no colour, no trailing spaces and no empty lines at its end.
	// A line that the terminal wrapped is one line.
	Lines []string
}

// Capture returns the screen of the pane that target names, after at most
// history rows of its scrollback.
func (c Client) Capture(ctx context.Context, target string, history int) (Pane, error) {
	// capture-pane goes first: display-message does not fail on a missing target.
	output, err := c.RunAll(ctx, "",
		[]string{"capture-pane", "-p", "-J", "-S", strconv.Itoa(-history), "-t", target},
		[]string{"display-message", "-p", "-t", target, "\n#{pane_id} #{pid}-#{start_time} #{pane_height}"})
	if err != nil {
		return Pane{}, err
	}
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	var pane Pane
	if _, err := fmt.Sscan(lines[len(lines)-1], &pane.ID, &pane.Server, &pane.Height); err != nil {
		return Pane{}, fmt.Errorf("tmux did not describe the pane %s: %w", target, err)
	}
	lines = lines[:len(lines)-1]
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	pane.Lines = lines
	return pane, nil
}
