// Package setup registers the installed products with Codex, and undoes that.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/guidance"
	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/proc"
)

// Options say what to set up or undo.
type Options struct {
	Scope    string // scope.User or scope.Project
	Products []product.Product
	Named    bool // the user asked for these products by name, so each has to be installed
	DryRun   bool
}

// Action is [Install] or [Uninstall].
type Action func(ctx context.Context, out io.Writer, options Options) error

type installed struct {
	product.Product
	path string
}

// Install registers each installed product's server and adds its line to the instructions.
func Install(ctx context.Context, out io.Writer, options Options) error {
	products, skipped, err := findInstalled(ctx, options)
	if err != nil {
		return err
	}
	p, err := run(ctx, out, options, func(p *plan) error {
		p.notes = append(p.notes, skipped...)
		if err := p.registerServers(products); err != nil {
			return err
		}
		return p.addGuidance(products)
	})
	if err == nil && !options.DryRun && len(p.changes()) > 0 {
		fmt.Fprintf(out, "Done. New Codex sessions use this; check it with: %s doctor\n", locate.Invocation())
	}
	return err
}

func findInstalled(ctx context.Context, options Options) (found []installed, skipped []string, err error) {
	for _, p := range options.Products {
		binary, err := locate.Installed(p)
		if errors.Is(err, locate.ErrNotInstalled) && !options.Named {
			skipped = append(skipped, "Skipped: "+err.Error())
			continue
		}
		if err == nil && !options.DryRun {
			err = binary.Prepare(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		found = append(found, installed{p, binary.Path})
	}
	if len(found) == 0 {
		return nil, nil, errors.New("there is nothing to set up\n" + strings.Join(skipped, "\n"))
	}
	return found, skipped, nil
}

func (p *plan) registerServers(products []installed) error {
	config := p.target.Config
	e := p.edit(p.target.ConfigFile, 0o600)
	records := p.receipt.file(e.Real).Servers
	for _, item := range products {
		if item.Server == nil {
			continue
		}
		name := item.Server.Name
		old, err := codexconfig.Lookup(name, config)
		if err != nil {
			return fmt.Errorf("%s: %w", e.Path, err)
		}
		record := records[name]
		outcome, err := config.Register(item.Product, item.path, &record)
		if err != nil {
			return fmt.Errorf("%s: %w", e.Path, err)
		}
		records[name] = record

		e.reportf("%-9s %s: %s", outcome, name, item.path)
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
	}
	e.after = config.String()

	if len(e.report) > 0 && p.target != p.user && !p.user.Trusts(p.target) {
		p.notes = append(p.notes, "Codex ignores a project's config.toml until you trust the project: start codex in "+
			p.target.Root+" and answer its question.")
	}
	return nil
}

func (p *plan) addGuidance(products []installed) error {
	e := p.edit(p.target.Instructions[0], 0o644)
	doc, err := guidance.Parse(e.Text)
	if err != nil {
		return fmt.Errorf("%s: %w", e.Path, err)
	}
	for _, item := range products {
		if item.Guidance == "" {
			continue
		}
		// Codex's login shell may reset PATH, so only a full path is sure to run.
		// A project's file is shared with other machines, where only a name can.
		command := proc.Quote(item.path)
		if p.target.Kind == scope.Project {
			command = proc.Spell(item.path)
		}
		outcome := codexconfig.Added
		if doc.Has(item.Name) {
			outcome = codexconfig.Updated
		}
		if !doc.Set(item.Name, item.Advice(command)) {
			outcome = codexconfig.Unchanged
		}
		e.reportf("%-9s the line on %s", outcome, item.Name)
	}
	e.after = doc.String()
	if p.target.CutsOff(doc.End()) {
		p.notes = append(p.notes, "Codex stops reading "+e.Path+" before these lines: "+guidance.CutOffFix+".")
	}
	return nil
}
