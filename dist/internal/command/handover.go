package command

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/shared/cliapp"
	"omx/shared/proc"
)

// productCommands returns the subcommands that another binary carries out.
func productCommands() []*cli.Command {
	var commands []*cli.Command
	for _, p := range product.All() {
		for _, command := range p.Commands {
			commands = append(commands, &cli.Command{
				Name:            command.Name,
				Usage:           command.Usage,
				SkipFlagParsing: true,
				HideHelp:        true,
				Action: func(c *cli.Context) error {
					return handOver(c.Context, p, productArgs(p, command, c.Args().Slice()))
				},
			})
		}
	}
	return commands
}

// productArgs returns what the product's binary is started with. Given nothing, a
// server would wait on stdin, where a person who typed the bare command wants help.
func productArgs(p product.Product, command product.Command, typed []string) []string {
	args := slices.Concat(command.Args, typed)
	if len(args) == 0 && p.Server != nil && len(p.Server.Args) == 0 {
		return []string{"--help"}
	}
	return args
}

func serve(c *cli.Context) error {
	if c.NArg() != 1 {
		return cliapp.Usagef("mcp-serve takes one product, as in: %s mcp-serve state", locate.Invocation())
	}
	p, err := product.Named(c.Args().First())
	if err != nil {
		return cliapp.Usagef("%v", err)
	}
	if p.Server == nil {
		return cliapp.Usagef("%s has no MCP server", p.Name)
	}
	return handOver(c.Context, p, p.Server.Args)
}

// handOver lets the product's binary take this process's place.
func handOver(ctx context.Context, p product.Product, args []string) error {
	binary, err := locate.Find(p)
	if err != nil {
		return err
	}
	if err := binary.Prepare(ctx); err != nil {
		return err
	}
	if err := os.Setenv(proc.InvokedAsVar, invokedAs(p, binary.Path)); err != nil {
		return err
	}
	return execute(binary.Path, args)
}

// invokedAs tells the product how to spell the commands that it suggests. When no
// lasting omx command stands for its bare binary, it is left to use its own path.
func invokedAs(p product.Product, path string) string {
	if locate.UnderGoRun() {
		return ""
	}
	for _, command := range p.Commands {
		if len(command.Args) == 0 {
			return strings.TrimSuffix(filepath.Base(path), ".exe") + "=" + proc.Invocation() + " " + command.Name
		}
	}
	return ""
}
