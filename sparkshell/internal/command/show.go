package command

import (
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/shared/cliapp"
	"omx/sparkshell/internal/excerpt"
	"omx/sparkshell/internal/savings"
	"omx/sparkshell/internal/store"
)

// show prints stored output.
func show(c *cli.Context) error {
	id := strings.ToLower(strings.TrimSpace(c.String("show")))
	if !store.IsID(id) {
		return cliapp.Usagef("--show needs the id from a digest, such as 7f3a09, not %q", c.String("show"))
	}
	lines := excerpt.All()
	if c.IsSet("lines") {
		var err error
		lines, err = excerpt.ParseRange(c.String("lines"))
		if err != nil {
			return cliapp.Usagef("--lines: %v", err)
		}
	}
	pattern, err := regexp.Compile(c.String("grep"))
	if err != nil {
		return cliapp.Usagef("--grep: %v; put a backslash before a character to match it literally", err)
	}

	log, err := store.Open(id)
	if err != nil {
		return err
	}
	defer log.Close()
	var stdout meter
	defer func() { savings.RecordShown(log, id, stdout.bytes) }()
	if c.IsSet("grep") {
		return unlessPipeClosed(excerpt.Grep(&stdout, log, lines, pattern))
	}
	return unlessPipeClosed(excerpt.Lines(&stdout, log, lines))
}
