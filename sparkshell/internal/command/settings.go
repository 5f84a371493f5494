package command

import (
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/shared/cliapp"
	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/summary"
)

const (
	defaultBudget = 4000
	minBudget     = 200
	maxBudget     = 4_000_000

	// A few lines pass even if they are over the budget, up to passBytes. A digest would cut each of them.
	linesVar         = "OMX_SPARKSHELL_LINES"
	defaultPassLines = 12
	passBytes        = 24_000

	summaryVar = "OMX_SPARKSHELL_SUMMARY"
)

// settings says how output is to be condensed.
type settings struct {
	budget    int
	passLines int
	// byLines is set if more than passLines lines are condensed even if they fit the budget.
	byLines bool
	json    bool
	summary summary.Mode
}

func readSettings(c *cli.Context) (settings, error) {
	s := settings{budget: c.Int("budget"), passLines: defaultPassLines, json: c.Bool("json")}
	if s.budget < minBudget || s.budget > maxBudget {
		return s, cliapp.Usagef("--budget must be from %d to %d bytes", minBudget, maxBudget)
	}
	if text := strings.TrimSpace(os.Getenv(linesVar)); text != "" {
		lines, err := strconv.Atoi(text)
		if err != nil || lines < 0 {
			return s, cliapp.Usagef("%s must be a number of lines, not %q", linesVar, text)
		}
		s.passLines, s.byLines = lines, true
	}
	name, text := summaryVar, os.Getenv(summaryVar)
	if c.IsSet("summary") {
		name, text = "--summary", c.String("summary")
	}
	mode, ok := summary.ParseMode(text)
	if !ok {
		return s, cliapp.Usagef("%s must be auto, local or model, not %q", name, text)
	}
	s.summary = mode
	return s, nil
}

// passesUnread reports whether output of this size is printed whole, whatever it says.
func (s settings) passesUnread(size int64, lines int) bool {
	if size <= int64(s.budget) {
		return !s.byLines || lines <= s.passLines
	}
	return lines <= s.passLines && size <= passBytes && !s.json
}

// passesOnceRead reports whether output is printed whole because its digest would be no use.
func (s settings) passesOnceRead(size int64, report *digest.Report, digestText string) bool {
	return size <= int64(s.budget) && (report.IsAnswer || int64(len(digestText)) >= size)
}
