package tools

import (
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/supervisor"
	"omx/shared/cliapp"
)

func attachCommand() *cli.Command {
	return &cli.Command{
		Name: "attach", Usage: "Show a team's tmux session, or one worker's window.", ArgsUsage: "JOB_ID [WORKER]",
		Action: func(c *cli.Context) error {
			if c.NArg() < 1 || c.NArg() > 2 {
				return cliapp.Usagef("attach takes a job's id or a team's name, and perhaps a worker")
			}
			caller, err := shellCaller()
			if err != nil {
				return err
			}
			j, err := caller.Find(c.Args().First())
			if err != nil {
				return err
			}
			defer j.Close()
			args, err := control.Attach(c.Context, caller, j, c.Args().Get(1))
			if err != nil {
				return err
			}
			tmux := exec.CommandContext(c.Context, "tmux", args...)
			tmux.Stdin, tmux.Stdout, tmux.Stderr = os.Stdin, os.Stdout, os.Stderr
			return tmux.Run()
		},
	}
}

func superviseCommand() *cli.Command {
	return &cli.Command{
		Name: control.SuperviseCommand, Hidden: true, ArgsUsage: "FOLDER",
		Action: func(c *cli.Context) error {
			j, err := job.Open(c.Args().First())
			if err != nil {
				return err
			}
			defer j.Close()
			ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			logger := log.New(os.Stderr, "", log.Ltime)
			logger.Printf("Supervising the team %s, job %s. Each worker has a window of its own.", j.Name, j.ID)
			return supervisor.Run(ctx, j, logger)
		},
	}
}
