package command

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"omx/dist/internal/status"
	"omx/shared/cliapp"
	"omx/shared/jsondoc"
)

const watchInterval = time.Second

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:    "status",
		Aliases: []string{"hud"},
		Usage:   "show modes, goals, teams, memory, today's cost and the hooks on one screen",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "watch", Aliases: []string{"w"}, Usage: "keep it up to date, until Ctrl-C"},
			&cli.BoolFlag{Name: "json", Usage: "print the rows as JSON"},
		},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return cliapp.Usagef("status takes no arguments")
			}
			format := status.Format
			if c.Bool("json") {
				format = statusJSON
			}
			if c.Bool("watch") {
				return watchStatus(c.Context, c.App.Writer, format)
			}
			_, err := io.WriteString(c.App.Writer, format(status.Gather(c.Context)))
			return err
		},
	}
}

func statusJSON(rows []status.Row) string {
	text, _ := jsondoc.Marshal(rows) // rows hold only valid text
	return string(text) + "\n"
}

// watchStatus prints the screen whenever it has changed. At a terminal it replaces the last one.
func watchStatus(ctx context.Context, out io.Writer, format func([]status.Row) string) error {
	var clearScreen, shown string
	if term.IsTerminal(int(os.Stdout.Fd())) {
		clearScreen = "\x1b[H\x1b[2J"
	}
	for ; ; time.Sleep(watchInterval) {
		screen := format(status.Gather(ctx))
		if screen == shown {
			continue
		}
		if _, err := fmt.Fprint(out, clearScreen, screen); err != nil {
			return err
		}
		shown = screen
	}
}
