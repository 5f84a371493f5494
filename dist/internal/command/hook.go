package command

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"omx/dist/internal/hook"
)

// hookCommand builds "omx hook". It never exits with 2, on which Codex blocks the command.
func hookCommand() *cli.Command {
	command := &cli.Command{Name: "hook", Usage: "answer an event from Codex on stdin; setup installs these"}
	for _, h := range hook.All() {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name:            h.Name,
			Usage:           h.Purpose,
			SkipFlagParsing: true,
			Action: func(c *cli.Context) error {
				if c.Args().Present() {
					return cli.ShowCommandHelp(c.Lineage()[1], h.Name)
				}
				if err := h.Run(c.Context, c.App.Reader, c.App.Writer); err != nil {
					fmt.Fprintf(c.App.ErrWriter, "omx hook %s did nothing: %v\n", h.Name, err)
				}
				return nil
			},
		})
	}
	command.Action = func(c *cli.Context) error {
		if c.Args().Present() {
			return fmt.Errorf("unknown hook %q", c.Args().First())
		}
		return cli.ShowSubcommandHelp(c)
	}
	return command
}
