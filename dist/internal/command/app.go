// Package command is the command line of omx.
package command

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/dist/internal/completion"
	"omx/dist/internal/doctor"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/dist/internal/setup"
	"omx/shared/cliapp"
)

// App returns the application, with a subcommand for each that the product table lists.
func App() *cli.App {
	commands := []*cli.Command{
		editCommand("setup", "register the installed products with Codex", setup.Install,
			&cli.BoolFlag{Name: "no-hooks", Usage: "add no hooks, and remove those that setup added before"}),
		editCommand("uninstall", "undo setup; binaries and .omx data stay", setup.Uninstall),
		{
			Name: "doctor", Usage: "check the installation, and say how to fix each problem", Action: runDoctor,
			Flags: []cli.Flag{&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "also list the checks that passed"}},
		},
		{Name: "mcp-serve", Usage: "serve a product's MCP tools on stdio", ArgsUsage: "PRODUCT", Action: serve},
		hookCommand(),
		whichCommand(),
		installCommand(),
	}
	return &cli.App{
		Name:     "omx",
		Usage:    "make Codex CLI cheaper to run and harder to fool",
		Commands: slices.Concat([]*cli.Command{statusCommand()}, productCommands(), commands, completion.Commands()),
	}
}

// editCommand builds setup or uninstall, which share most flags.
func editCommand(name, usage string, run setup.Action, ownFlags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name:  name,
		Usage: usage,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "scope", Value: scope.User, Usage: "whose files to edit: `user|project`"},
			&cli.BoolFlag{Name: "dry-run", Usage: "show the changes and write nothing"},
			&cli.StringSliceFlag{Name: "only", Usage: "act on these `PRODUCTS` alone, separated by commas"},
		}, ownFlags...),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return cliapp.Usagef("%s takes no arguments; name products with --only", name)
			}
			var only []string
			for _, list := range c.StringSlice("only") {
				only = append(only, strings.Split(list, ",")...)
			}
			products, err := product.Select(only)
			if err != nil {
				return cliapp.Usagef("%v", err)
			}
			kind := c.String("scope")
			if kind != scope.User && kind != scope.Project {
				return cliapp.Usagef("unknown scope %q: choose user or project", kind)
			}
			options := setup.Options{
				Scope: kind, Products: products, Named: len(only) > 0,
				DryRun: c.Bool("dry-run"), NoHooks: c.Bool("no-hooks"),
			}
			return run(c.Context, c.App.Writer, options)
		},
	}
}

func runDoctor(c *cli.Context) error {
	if c.Args().Present() {
		return cliapp.Usagef("doctor takes no arguments")
	}
	report := doctor.Run(c.Context)
	report.Print(c.App.Writer, c.Bool("verbose"))
	if report.HasProblems() {
		return cli.Exit("", 1)
	}
	return nil
}
