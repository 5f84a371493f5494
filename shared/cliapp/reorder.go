package cliapp

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// FlagsFirst moves a subcommand's flags in front of its plain arguments, so that
// "complete G001 --json" works: urfave/cli stops parsing at the first argument.
// It is not for programs whose arguments are another program's command line.
func FlagsFirst(app *cli.App, args []string) []string {
	flags, commands, start := app.Flags, app.Commands, 1
	for start < len(args) {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[start]) })
		if i < 0 {
			break
		}
		if commands[i].SkipFlagParsing {
			return args
		}
		flags, commands = commands[i].Flags, commands[i].Subcommands
		start++
	}
	if len(commands) > 0 {
		return args
	}

	ordered := slices.Clone(args[:start])
	var plain []string
	for i := start; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			plain = append(plain, args[i+1:]...)
			i = len(args)
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			plain = append(plain, arg)
		case !takesValue(flags, strings.TrimLeft(arg, "-")):
			ordered = append(ordered, arg)
		case i+1 == len(args):
			return append(ordered, arg) // the parser reports the missing value
		default:
			ordered = append(ordered, arg, args[i+1])
			i++
		}
	}
	if len(plain) == 0 {
		return ordered
	}
	return append(append(ordered, "--"), plain...)
}

func takesValue(flags []cli.Flag, name string) bool {
	return slices.ContainsFunc(flags, func(flag cli.Flag) bool {
		described, ok := flag.(cli.DocGenerationFlag)
		return ok && described.TakesValue() && slices.Contains(flag.Names(), name)
	})
}
