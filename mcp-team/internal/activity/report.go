package activity

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/shared/codex/rollout"
	"omx/shared/page"
	"omx/shared/redact"
)

// lookBack is how much of a log's end is read, in bytes.
const lookBack = 2 << 20

// Report is the end of a session's log. Its texts are single lines, with secrets masked.
type Report struct {
	Tokens     int64 // of the whole session
	LastAction string
	Running    []string // the commands that have been asked for and have not ended

	// These describe the latest turn, if that has ended.
	EndedAt time.Time
	Answer  string // the last paragraph of the agent's last message
	Error   string
	AtLimit bool      // the error is a usage limit
	Resets  time.Time // when that ends, if the log says
}

// Read reads a log. What cannot be read stays zero.
func Read(path string) Report {
	var report Report
	report.readTurn(path)
	tracker, ended, _ := rollout.Recent(path, lookBack, nil)
	if tracker == nil {
		return report
	}
	running := tracker.Running()
	for _, action := range running {
		report.Running = append(report.Running, describe(action))
	}
	if all := slices.Concat(ended, running); len(all) > 0 {
		report.LastAction = describe(all[len(all)-1])
	}
	return report
}

// Tokens returns what the sessions of some logs have used.
func Tokens(paths ...string) (total int64) {
	for _, path := range paths {
		var report Report
		report.readTurn(path)
		total += report.Tokens
	}
	return total
}

func (r *Report) readTurn(path string) {
	var windows []rollout.Window
	var failure, answer string
	inLatestTurn := true
	for record, err := range rollout.Backward(path, lookBack) {
		if err != nil || (r.Tokens > 0 && !inLatestTurn) {
			break
		}
		if usage, ok := record.Usage(); ok {
			r.Tokens = cmp.Or(r.Tokens, usage.Total.Total)
			if windows == nil {
				windows = usage.Limits().Windows
			}
		}
		if !inLatestTurn {
			continue
		}
		switch turn, _ := record.Turn(); record.Kind {
		case rollout.KindTurnEnd:
			if r.EndedAt.IsZero() {
				r.EndedAt, failure, answer = record.Time(), turn.Error, turn.Answer
			}
		case rollout.KindTurnStart:
			inLatestTurn = false
		case rollout.KindItem: // older logs have the error only there
			if item, _ := record.Item(); item.Kind == rollout.ItemError && !r.EndedAt.IsZero() && answer == "" {
				failure = cmp.Or(failure, item.Text)
			}
		}
	}
	answer = strings.TrimSpace(answer)
	r.Answer, r.Error = Line(answer[strings.LastIndex(answer, "\n\n")+1:]), Line(failure)
	r.AtLimit = IsUsageLimit(failure)
	if r.AtLimit {
		r.Resets = resetTime(failure, r.EndedAt, windows)
	}
}

func describe(action *rollout.Action) string {
	switch action.Tool {
	case rollout.ToolShell:
		return Line(cmp.Or(action.Command, "a command"))
	case rollout.ToolPatch:
		var names []string
		for _, file := range action.Files {
			names = append(names, filepath.Base(file))
		}
		return Line("edit " + strings.Join(names, ", "))
	}
	return Line(action.Tool + " " + action.Detail)
}

// Line makes an agent's text fit to show: masked, and one short line.
func Line(text string) string {
	masked, _ := redact.Text(text)
	return page.Line(masked, 300)
}
