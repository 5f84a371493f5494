package cliapp

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// Once the flags are first, there is nothing left to move.
func FuzzFlagsFirst(f *testing.F) {
	f.Add("fail G1 --reason -- --json - -- -a")
	app := &cli.App{Commands: []*cli.Command{{Name: "fail", Flags: []cli.Flag{&cli.BoolFlag{Name: "json"}, &cli.StringFlag{Name: "reason"}}}}}
	f.Fuzz(func(t *testing.T, line string) {
		once := FlagsFirst(app, strings.Split("x "+line, " "))
		if twice := FlagsFirst(app, once); !slices.Equal(once, twice) {
			t.Errorf("%q became %q", once, twice)
		}
	})
}
