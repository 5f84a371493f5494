package command

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/shared/cliapp"
	"omx/shared/proc"
)

// sparkshell is the product that omx can stand in for, and that others run.
const sparkshell = "sparkshell"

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
					args := productArgs(p, command, c.Args().Slice())
					err := handOver(c.Context, p, args)
					if p.Name == sparkshell && !hasRun(err) {
						return runDirectly(c.Context, args, err)
					}
					return err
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
	if err := os.Setenv(proc.InvokedAsVar, locate.InvokedAs(p, binary.Path)); err != nil {
		return err
	}
	if p.Name != sparkshell {
		if err := revealSparkshell(binary.Path); err != nil {
			return err
		}
	}
	return execute(binary.Path, append([]string{binary.Path}, args...))
}

// revealSparkshell names sparkshell to a product that would look for it in vain
// in its own folder, as each one in the cache would.
func revealSparkshell(productPath string) error {
	p, err := product.Named(sparkshell)
	if err != nil {
		return err
	}
	if path, err := locate.Built(p); err == nil && filepath.Dir(path) != filepath.Dir(productPath) {
		return os.Setenv(p.Override, path)
	}
	return nil
}
