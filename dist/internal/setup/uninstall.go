package setup

import (
	"context"
	"fmt"
	"io"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/guidance"
	"omx/dist/internal/product"
)

// Uninstall takes out what [Install] added and puts back what it replaced, keeping whatever
// the user or Codex has written since. It works when the binaries are already gone.
func Uninstall(ctx context.Context, out io.Writer, options Options) error {
	p, err := run(ctx, out, options, func(p *plan) error {
		p.undoing = true
		if err := p.editServers(options.Products, p.unregister); err != nil {
			return err
		}
		if err := p.removeHooks(p.idleHooks(options.Products)); err != nil {
			return err
		}
		if err := p.removeSkills(options.Products); err != nil {
			return err
		}
		return p.removeGuidance(options.Products)
	})
	if err == nil && !options.DryRun && len(p.changes()) > 0 {
		fmt.Fprintln(out, "Done. The binaries and all .omx data are still in place.")
	}
	return err
}

func (p *plan) unregister(e *edit, item product.Product, record *codexconfig.Registration) error {
	name := item.Server.Name
	outcome, err := p.target.Config.Unregister(item, *record)
	switch outcome {
	case codexconfig.Removed:
		e.reportf("%-9s %s", outcome, name)
	case codexconfig.Restored:
		e.reportf("%-9s %s to what it was before setup", outcome, name)
	case codexconfig.Foreign:
		e.reportf("%-9s %s, which does not run %s", outcome, name, item.Binary)
	}
	return err
}

// removeGuidance goes through every instructions file, since Codex's choice may have changed.
func (p *plan) removeGuidance(products []product.Product) error {
	for _, file := range p.target.Instructions {
		doc, err := guidance.Parse(file.Text)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		e := p.edit(file, 0o644)
		for _, item := range products {
			e.deleteLine(doc, item.Name)
			if item.Name == routingProduct {
				e.deleteLine(doc, routingLine)
			}
		}
		e.after = doc.String()
	}
	return nil
}
