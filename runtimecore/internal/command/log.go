package command

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"regexp"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/wire"
	"omx/runtimecore/store"
	"omx/shared/cliapp"
	"omx/shared/eventlog"
	"omx/shared/jsondoc"
	"omx/shared/page"
)

const logLineBytes = 600

func logFlags() []cli.Flag {
	return []cli.Flag{
		&cli.Int64Flag{Name: "after", Usage: "start after record `SEQ`, instead of showing the latest", DefaultText: "none"},
		&cli.IntFlag{Name: "limit", Value: 50, Usage: "show at most `N` events; 0 for all"},
	}
}

// printLog lists the entries that read visits. If that visits all, last may give the
// number of the last one, and spare it those that are not shown. On damage printLog
// lists the entries before it, and then returns the error.
func printLog(c *cli.Context, read func(after int64, visit func(store.Entry)) error, last func() int64) error {
	limit, after, fromStart := c.Int("limit"), c.Int64("after"), c.IsSet("after")
	if limit < 0 || after < 0 {
		return cliapp.Usagef("--limit and --after cannot be negative")
	}
	total := 0
	if last != nil && !fromStart && limit > 0 {
		after = max(0, last()-int64(limit))
		total = int(after)
	}
	var shown []store.Entry
	readErr := read(after, func(entry store.Entry) {
		total++
		if limit == 0 || len(shown) < limit {
			shown = append(shown, entry)
		} else if !fromStart {
			shown = append(shown[1:], entry)
		}
	})

	events := make([]wire.Event, len(shown))
	for i, entry := range shown {
		event, err := wire.NewEvent(entry.Type, entry.Event)
		if err != nil {
			return err
		}
		event.Seq, event.Time = entry.Seq, eventlog.FormatTime(entry.Time)
		events[i] = event
	}
	if c.Bool("json") {
		if readErr != nil {
			return readErr
		}
		return jsondoc.Print(struct {
			Total  int          `json:"total"`
			Events []wire.Event `json:"events"`
		}{total, events})
	}
	out := bufio.NewWriter(os.Stdout)
	hashes := regexp.MustCompile(`((?:_hash|"tree)":"[0-9a-f]{12})[0-9a-f]{52}"`)
	for _, event := range events {
		fields := hashes.ReplaceAllString(string(event.Fields), `$1…"`)
		fmt.Fprintf(out, "%d %s %s %s\n", event.Seq, event.Time, event.Name, page.Line(fields, logLineBytes))
	}
	if total > len(events) {
		fmt.Fprintf(out, "%d of %d events shown; --limit 0 shows all\n", len(events), total)
	}
	return cmp.Or(out.Flush(), readErr)
}
