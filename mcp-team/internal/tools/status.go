package tools

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"omx/mcp-team/internal/control"
	"omx/shared/fault"
	"omx/shared/mcpserver"
)

type statusInput struct {
	jobInput
	Offset int  `json:"offset" desc:"into taskResults"`
	Watch  bool `json:"watch" unlisted:"true" short:"w" desc:"show a live table until the job ends"`
}

func statusTool() mcpserver.Tool {
	return jobTool(mcpserver.Spec{
		Name: "omx_run_team_status", Command: "status", Effect: mcpserver.Reads,
		Description: "A job's workers, task counts and blockers; its results once it has ended.",
	}, func(ctx context.Context, call jobCall, in statusInput) (any, error) {
		if !in.Watch {
			answer, err := control.Look(ctx, call.caller, call.job, in.Offset)
			return status(answer), err
		}
		if !call.caller.CommandLine {
			return nil, fault.New(fault.InvalidInput, "watch is for a terminal; call omx_run_team_wait")
		}
		return mcpserver.Text(""), control.Watch(ctx, call.caller, call.job, liveTable(os.Stdout))
	})
}

// liveTable redraws a terminal. Anywhere else it prints the table when it has changed.
func liveTable(out *os.File) func(control.Status) error {
	var last string
	return func(now control.Status) error {
		var table bytes.Buffer
		if err := status(now).Print(&table); err != nil {
			return err
		}
		text := table.String()
		if width, height, err := term.GetSize(int(out.Fd())); err == nil {
			text = "\x1b[H" + fitScreen(text, width, height) + "\x1b[J"
		} else if state := withoutClocks(now); state == last {
			return nil
		} else {
			last, text = state, text+"\n"
		}
		_, err := fmt.Fprint(out, text)
		return err
	}
}

// withoutClocks returns what a status shows, less what changes with each second.
func withoutClocks(now control.Status) string {
	now.Elapsed, now.Workers = "", slices.Clone(now.Workers)
	for i := range now.Workers {
		now.Workers[i].AgeSeconds = nil
	}
	var table strings.Builder
	_ = status(now).Print(&table) // a Builder takes all
	return table.String()
}

func fitScreen(text string, width, height int) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if height > 2 && len(lines) >= height {
		lines = append(lines[:height-2], fmt.Sprintf("… %d more lines", len(lines)-height+2))
	}
	var screen strings.Builder
	for _, line := range lines {
		if width > 1 {
			line = fmt.Sprintf("%.*s", width-1, line)
		}
		screen.WriteString(line + "\x1b[K\n")
	}
	return screen.String()
}
