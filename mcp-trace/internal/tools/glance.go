package tools

import (
	"time"

	"github.com/urfave/cli/v2"

	"omx/mcp-trace/internal/cost"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/report"
	"omx/mcp-trace/internal/savings"
	"omx/shared/project"
)

// glanceCommand prints the lines that `omx status` shows: the project's cost and savings today.
func glanceCommand() *cli.Command {
	return &cli.Command{Name: "glance", Hidden: true, Action: func(c *cli.Context) error {
		here, err := project.Find(".")
		if err != nil {
			return err
		}
		bill, err := cost.Glance(c.Context, history.Scope{Project: here, Since: history.DayOf(time.Now()), Progress: func(string) {}})
		if err != nil {
			return err
		}
		return report.PrintGlance(c.App.Writer, bill.Cost(cost.Day).Total, bill.Partial, savings.Today(bill.Selection))
	}}
}
