package command

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/shared/cliapp"
)

// productsUsage marks a command whose arguments are products.
const productsUsage = "[PRODUCT...]"

func whichCommand() *cli.Command {
	return &cli.Command{
		Name:        "which",
		Usage:       "show which binary a product runs, and why",
		Description: "For a named product it also lists the places that were passed over. Nothing is built or downloaded.",
		ArgsUsage:   productsUsage,
		Action:      which,
	}
}

func installCommand() *cli.Command {
	return &cli.Command{
		Name:        "install",
		Usage:       "download the products that are missing, ahead of their first use",
		Description: "Codex's settings are not changed; setup does that.",
		ArgsUsage:   productsUsage,
		Action:      install,
	}
}

func which(c *cli.Context) error {
	products, err := product.Select(c.Args().Slice())
	if err != nil {
		return cliapp.Usagef("%v", err)
	}
	named := c.Args().Present()
	var status error
	for _, p := range products {
		binary, err := locate.Find(p)
		if err == nil {
			describe(c.App.Writer, p, binary)
		} else {
			fmt.Fprintf(c.App.Writer, "%s: %v\n", p.Name, err)
			if named || !errors.Is(err, locate.ErrNotInstalled) {
				status = cli.Exit("", 1)
			}
		}
		for i, reason := range binary.Passed {
			if named && !slices.Contains(binary.Passed[:i], reason) {
				fmt.Fprintf(c.App.Writer, "  - %s\n", reason)
			}
		}
	}
	return status
}

func install(c *cli.Context) error {
	products, err := product.Select(c.Args().Slice())
	if err != nil {
		return cliapp.Usagef("%v", err)
	}
	for _, p := range products {
		binary, err := locate.Wanted(p)
		if err == nil {
			err = binary.Prepare(c.Context)
		}
		if err != nil {
			return err
		}
		binary.Pending = ""
		describe(c.App.Writer, p, binary)
	}
	return nil
}

func describe(out io.Writer, p product.Product, binary locate.Binary) {
	fmt.Fprintf(out, "%s: %s (%s)", p.Name, binary.Path, binary.Origin)
	if binary.Pending != "" {
		fmt.Fprint(out, " ", binary.Pending)
	}
	fmt.Fprintln(out)
}
