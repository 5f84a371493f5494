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
		if err := p.unregisterServers(options.Products); err != nil {
			return err
		}
		return p.removeGuidance(options.Products)
	})
	if err == nil && !options.DryRun && len(p.changes()) > 0 {
		fmt.Fprintln(out, "Done. The binaries and all .omx data are still in place.")
	}
	return err
}

func (p *plan) unregisterServers(products []product.Product) error {
	config := p.target.Config
	e := p.edit(p.target.ConfigFile, 0o600)
	records := p.receipt.file(e.Real).Servers
	for _, item := range products {
		if item.Server == nil {
			continue
		}
		name := item.Server.Name
		outcome, err := config.Unregister(item, records[name])
		if err != nil {
			return fmt.Errorf("%s: %w", e.Path, err)
		}
		delete(records, name)
		switch outcome {
		case codexconfig.Removed:
			e.reportf("%-9s %s", outcome, name)
		case codexconfig.Restored:
			e.reportf("%-9s %s to what it was before setup", outcome, name)
		case codexconfig.Foreign:
			e.reportf("%-9s %s, which does not run %s", outcome, name, item.Binary)
		}
	}
	e.after = config.String()
	return nil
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
			if doc.Delete(item.Name) {
				e.reportf("%-9s the line on %s", codexconfig.Removed, item.Name)
			}
		}
		e.after = doc.String()
	}
	return nil
}
