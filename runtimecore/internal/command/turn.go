package command

import (
	"time"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/shared/jsondoc"
)

func turnCommand() *cli.Command {
	return &cli.Command{
		Name:   "turn",
		Usage:  "print for a hook how the goals stand in a turn, and bring the seal up to date",
		Hidden: true,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "session", Required: true},
			&cli.Int64Flag{Name: "since", Usage: "when the turn began, in milliseconds since 1970"},
		},
		Action: arguments(0, 0, printTurn),
	}
}

func printTurn(c *cli.Context) error {
	ledger, err := goal.Here()
	if err != nil {
		return err
	}
	report, err := ledger.Report(c.Context, c.String("session"), time.UnixMilli(c.Int64("since")))
	if err != nil {
		return err
	}
	_ = ledger.AdvanceSeal(c.Context) // an older seal is still a true one
	return jsondoc.Print(report)
}
