package command

import (
	"os"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/shared/cliapp"
	"omx/sparkshell/internal/excerpt"
	"omx/sparkshell/internal/store"
)

// show prints stored output.
func show(c *cli.Context) error {
	if err := refuse(c, "does not work with --show; narrow the output with --lines or --grep", "json", "budget"); err != nil {
		return err
	}
	id := strings.ToLower(strings.TrimSpace(c.String("show")))
	if !store.IsID(id) {
		return cliapp.Usagef("--show needs the id from a digest, such as 7f3a09, not %q", c.String("show"))
	}
	lines := excerpt.All()
	if c.IsSet("lines") {
		var err error
		if lines, err = excerpt.ParseRange(c.String("lines")); err != nil {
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
	if c.IsSet("grep") {
		return unlessPipeClosed(excerpt.Grep(os.Stdout, log, lines, pattern))
	}
	return unlessPipeClosed(excerpt.Lines(os.Stdout, log, lines))
}
