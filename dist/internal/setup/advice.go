package setup

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/guidance"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/proc"
)

// The line that sends look-ups to explore is there only on request.
const (
	routingProduct = "explore"
	routingVar     = "USE_OMX_EXPLORE_CMD"
	routingLine    = "explore routing"
	routingAdvice  = "send look-ups (where is, who uses, how does) to `omx_explore` first; edit, test and build on the normal path."
)

func wantsRouting() bool {
	return slices.Contains([]string{"true", "1", "yes", "on"}, strings.ToLower(strings.TrimSpace(os.Getenv(routingVar))))
}

// addGuidance writes what the model is told: each product's line and its skill.
func (p *plan) addGuidance(found installed, noHooks bool) error {
	e := p.edit(p.target.Instructions[0], 0o644)
	doc, err := guidance.Parse(e.Text)
	if err != nil {
		return fmt.Errorf("%s: %w", e.Path, err)
	}
	for _, item := range found.products {
		if item.Name == routingProduct && wantsRouting() {
			e.setLine(doc, routingLine, routingAdvice)
		} else if item.Name == routingProduct {
			e.deleteLine(doc, routingLine)
		}
		// Codex's login shell may reset PATH, so only a full path is sure to run.
		// A project's file is shared with other machines, where only a name can.
		command := proc.Quote(found.paths[item.Name])
		if p.target.Kind == scope.Project {
			command = proc.Spell(found.paths[item.Name])
		}
		if item.GuidanceWithoutHooks != "" && (noHooks || len(hooksFor([]product.Product{item})) == 0) {
			item.Guidance = item.GuidanceWithoutHooks
		}
		e.setLine(doc, item.Name, product.Fill(item.Guidance, command))
		if err := p.addSkill(item, command); err != nil {
			return err
		}
	}
	e.after = doc.String()
	if p.target.CutsOff(doc.End()) {
		p.notes = append(p.notes, "Codex stops reading "+e.Path+" before these lines: "+guidance.CutOffFix+".")
	}
	return nil
}

func (e *edit) setLine(doc *guidance.Document, name, advice string) {
	outcome := codexconfig.Added
	if doc.Has(name) {
		outcome = codexconfig.Updated
	}
	if !doc.Set(name, advice) {
		outcome = codexconfig.Unchanged
	}
	e.reportf("%-9s the line on %s", outcome, name)
}

func (e *edit) deleteLine(doc *guidance.Document, name string) {
	if doc.Delete(name) {
		e.reportf("%-9s the line on %s", codexconfig.Removed, name)
	}
}
