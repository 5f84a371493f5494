// Package completion completes omx's command line in bash, zsh and fish.
//
// urfave/cli's own scheme re-runs the typed line with one more flag. For "omx sparkshell --"
// that would run the user's command, so here the words are only ever looked up.
package completion

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/cliapp"
)

//go:embed omx.bash omx.zsh omx.fish
var scripts embed.FS

const name = "completion"

// Commands returns the command that prints a shell's script, and the hidden one that the script calls.
func Commands() []*cli.Command {
	return []*cli.Command{
		{Name: name, Usage: "print the completion script for a shell", ArgsUsage: "bash|zsh|fish", Action: printScript},
		{Name: "complete-after", Hidden: true, SkipFlagParsing: true, HideHelp: true, Action: func(c *cli.Context) error {
			for _, word := range candidates(c.App.Commands, c.Args().Slice()) {
				fmt.Fprintln(c.App.Writer, word)
			}
			return nil
		}},
	}
}

func printScript(c *cli.Context) error {
	script, err := scripts.ReadFile("omx." + c.Args().First())
	if err != nil || c.NArg() != 1 {
		return cliapp.Usagef("name one shell: bash, zsh or fish")
	}
	_, err = c.App.Writer.Write(script)
	return err
}

// candidates returns what can follow the typed words. With none, the shell offers file names.
func candidates(commands []*cli.Command, typed []string) []string {
	if len(typed) == 0 {
		var names []string
		for _, command := range commands {
			if !command.Hidden {
				names = append(names, command.Name)
			}
		}
		return names
	}
	at := slices.IndexFunc(commands, func(command *cli.Command) bool { return command.HasName(typed[0]) })
	if at < 0 {
		return nil
	}
	command, last := commands[at], typed[len(typed)-1]
	switch {
	case command.SkipFlagParsing:
		return nil
	case len(command.Subcommands) > 0:
		return candidates(command.Subcommands, typed[1:])
	case last == name:
		return strings.Split(command.ArgsUsage, "|")
	case last == "--scope":
		return []string{scope.User, scope.Project}
	case last == "--only" || strings.Contains(command.ArgsUsage, "PRODUCT"):
		return productNames(command.Name == "mcp-serve")
	}
	var flags []string
	for _, flag := range command.Flags {
		flags = append(flags, "--"+flag.Names()[0])
	}
	return flags
}

func productNames(serversOnly bool) []string {
	var names []string
	for _, p := range product.All() {
		if p.Server != nil || !serversOnly {
			names = append(names, p.Name)
		}
	}
	return names
}
