// Package setup registers the installed products with Codex, and undoes that.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/locate"
	"omx/dist/internal/product"
)

// Options say what to set up or undo.
type Options struct {
	Scope    string // scope.User or scope.Project
	Products []product.Product
	Named    bool // the user asked for these products by name, so each has to be installed
	DryRun   bool
	NoHooks  bool
}

// Action is [Install] or [Uninstall].
type Action func(ctx context.Context, out io.Writer, options Options) error

// installed is the asked-for products, split by whether their binaries were found.
type installed struct {
	products []product.Product
	paths    map[string]string // by product name
	skipped  []string          // a note on each of the others
}

// Install registers each installed product's server, and adds its line of instructions and its hooks.
func Install(ctx context.Context, out io.Writer, options Options) error {
	found, err := findInstalled(ctx, options)
	if err != nil {
		return err
	}
	self, err := locate.Self()
	if err == nil && !options.DryRun && !options.NoHooks {
		err = self.Prepare(ctx)
	}
	if err != nil {
		return err
	}
	p, err := run(ctx, out, options, func(p *plan) error {
		p.notes = append(p.notes, found.skipped...)
		if err := p.registerServers(found); err != nil {
			return err
		}
		if err := p.addGuidance(found, options.NoHooks); err != nil {
			return err
		}
		if options.NoHooks {
			return p.removeHooks(hooksFor(options.Products))
		}
		return p.addHooks(hooksFor(found.products), self.Path)
	})
	if err == nil && !options.DryRun && len(p.changes()) > 0 {
		fmt.Fprintf(out, "Done. New Codex sessions use this; check it with: %s doctor\n", locate.Invocation())
	}
	return err
}

func findInstalled(ctx context.Context, options Options) (installed, error) {
	found := installed{paths: make(map[string]string)}
	for _, p := range options.Products {
		binary, err := locate.Installed(p)
		if errors.Is(err, locate.ErrNotInstalled) && !options.Named {
			found.skipped = append(found.skipped, "Skipped: "+err.Error())
			continue
		}
		if err == nil && !options.DryRun {
			err = binary.Prepare(ctx)
		}
		if errors.Is(err, locate.ErrDownload) && !options.Named {
			err = fmt.Errorf("%w\nCodex's settings were not changed. To set up only what is here, set %s=0", err, locate.AutoFetchVar)
		}
		if err != nil {
			return found, err
		}
		found.products = append(found.products, p)
		found.paths[p.Name] = binary.Path
	}
	if len(found.products) == 0 {
		return found, errors.New("there is nothing to set up\n" + strings.Join(found.skipped, "\n"))
	}
	return found, nil
}

func (p *plan) registerServers(found installed) error {
	ignored := false
	err := p.editServers(found.products, func(e *edit, item product.Product, record *codexconfig.Registration) error {
		ignored = p.target != p.user && !p.user.Trusts(p.target)
		return p.register(e, p.user.Config.WithProviderVars(item), found.paths[item.Name], record)
	})
	if ignored {
		p.notes = append(p.notes, "Codex ignores a project's config.toml until you trust the project: start codex in "+
			p.target.Root+" and answer its question.")
	}
	return err
}

func (p *plan) register(e *edit, item product.Product, path string, record *codexconfig.Registration) error {
	name := item.Server.Name
	old, err := codexconfig.Lookup(name, p.target.Config)
	if err != nil {
		return err
	}
	outcome, err := p.target.Config.Register(item, path, record)
	if err != nil {
		return err
	}
	e.reportf("%-9s %s: %s", outcome, name, path)
	if outcome == codexconfig.Replaced && old.Command != "" {
		whose := "the entry"
		if old.IsUpstream() {
			whose = "upstream oh-my-codex's entry"
		}
		e.reportf("          %s ran %s; uninstall puts that back", whose, old.CommandLine())
	}
	if old.Disabled() {
		p.notes = append(p.notes, name+" stays off until you remove its \"enabled = false\".")
	}
	return nil
}
