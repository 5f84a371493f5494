package cliapp

import (
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestFlagsFirst(t *testing.T) {
	app := &cli.App{Commands: []*cli.Command{{Name: "goal", Subcommands: []*cli.Command{{
		Name: "fail", Flags: []cli.Flag{&cli.BoolFlag{Name: "json"}, &cli.StringFlag{Name: "reason"}},
	}}}}}
	for args, want := range map[string]string{
		"x goal fail G1 --json":             "x goal fail --json -- G1",
		"x goal fail G1 --reason --json G2": "x goal fail --reason --json -- G1 G2",
		"x goal fail --reason=r -- --json":  "x goal fail --reason=r -- --json",
		"x goal unknown --json":             "x goal unknown --json",
	} {
		if got := strings.Join(FlagsFirst(app, strings.Fields(args)), " "); got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}
