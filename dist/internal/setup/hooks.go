package setup

import (
	"fmt"
	"slices"
	"strings"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/guidance"
	"omx/dist/internal/hook"
	"omx/dist/internal/hooksfile"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
)

const trustNote = `Codex runs a hook only once you trust it: start codex, and at "Hooks need review" trust those of omx. ` +
	"Until then, codex exec skips them silently."

// hooksFor returns the hooks that work for any of the products.
func hooksFor(products []product.Product) []hook.Hook {
	return slices.DeleteFunc(hook.All(), func(h hook.Hook) bool { return !h.ServesAny(products) })
}

// addHooks makes Codex call the omx at path. It never records Codex's trust: that is the user's to give.
func (p *plan) addHooks(hooks []hook.Hook, path string) error {
	if len(hooks) == 0 {
		return nil
	}
	file, err := p.target.ReadHooks()
	if err == nil {
		err = p.editHooks(file, hooks, func(e *edit, doc *hooksfile.File, h hook.Hook, emptied hooksfile.Emptied) error {
			if _, here := doc.Find(h); !here && p.userHas(h) {
				p.notes = append(p.notes, "The "+h.Event+" hook is left out, because your own hooks.json has it and Codex would run both.")
				return nil
			}
			outcome, err := doc.Install(h, path, emptied)
			e.reportf("%-9s the %s hook, which %s", outcome, h.Event, h.Purpose)
			if outcome != codexconfig.Unchanged {
				p.noteOnce(trustNote)
			}
			if doc.HasBOM() {
				p.noteOnce("Codex ignores " + e.Path + " until you " + hooksfile.BOMFix + ".")
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("%w; mend it, or pass --no-hooks", err)
	}
	return nil
}

// userHas reports whether a project's hook would repeat one of the user's.
func (p *plan) userHas(h hook.Hook) bool {
	file, err := p.user.ReadHooks()
	if err != nil || p.target == p.user {
		return false
	}
	doc, err := hooksfile.Parse(file.Text)
	if err != nil {
		return false
	}
	_, found := doc.Find(h)
	return found
}

// removeHooks passes over a file that is unreadable or never mentions one of the hooks.
func (p *plan) removeHooks(hooks []hook.Hook) error {
	file, err := p.target.ReadHooks()
	if err != nil || !slices.ContainsFunc(hooks, func(h hook.Hook) bool { return strings.Contains(file.Text, h.Name) }) {
		return nil
	}
	return p.editHooks(file, hooks, func(e *edit, doc *hooksfile.File, h hook.Hook, emptied hooksfile.Emptied) error {
		if _, found := doc.Find(h); !found {
			return nil
		}
		e.reportf("%-9s the %s hook", codexconfig.Removed, h.Event)
		moved, err := doc.Remove(h, emptied)
		if moved {
			p.noteOnce("A hook of yours shared a group with ours and has moved up, so Codex will ask you to trust it again.")
		}
		return err
	})
}

func (p *plan) editHooks(file scope.File, hooks []hook.Hook, change func(*edit, *hooksfile.File, hook.Hook, hooksfile.Emptied) error) error {
	doc, err := hooksfile.Parse(file.Text)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	e := p.edit(file, 0o644)
	for _, h := range hooks {
		if err := change(e, doc, h, p.receipt.file(e.Real).Emptied); err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	e.after = doc.String()
	return nil
}

// idleHooks returns the hooks of the leaving products that no product which stays set up needs.
func (p *plan) idleHooks(leaving []product.Product) []hook.Hook {
	advice, err := guidance.Parse(p.target.Instructions[0].Text)
	staying := slices.DeleteFunc(product.All(), func(item product.Product) bool {
		isAdvised := err == nil && advice.Has(item.Name)
		setUp := isAdvised || (item.Server != nil && p.target.Config.Has(item.Server.Name))
		return !setUp || slices.ContainsFunc(leaving, func(other product.Product) bool { return other.Name == item.Name })
	})
	return slices.DeleteFunc(hooksFor(leaving), func(h hook.Hook) bool { return h.ServesAny(staying) })
}

func (p *plan) noteOnce(note string) {
	if !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}
