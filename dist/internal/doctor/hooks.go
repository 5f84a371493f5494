package doctor

import (
	"slices"
	"strings"

	"omx/dist/internal/installation"
	"omx/dist/internal/scope"
	"omx/shared/page"
)

// HookReport checks only whether Codex runs our hooks. It starts no program.
func HookReport(layers installation.Layers) *Report {
	c := &checkup{layers: layers}
	c.checkHooks()
	return &c.Report
}

// checkHooks makes one finding of all the hooks that are in the same state in the same file.
func (c *checkup) checkHooks() {
	hooks, err := c.layers.Hooks()
	if err != nil {
		c.problem("hooks", err.Error(), "correct that file")
		return
	}
	anyInstalled := slices.ContainsFunc(hooks, func(h installation.Hook) bool { return h.File != "" })
	for i, h := range hooks {
		isAlike := func(other installation.Hook) bool { return other.State == h.State && other.File == h.File }
		if slices.IndexFunc(hooks, isAlike) == i {
			c.reportHooks(slices.DeleteFunc(slices.Clone(hooks), func(other installation.Hook) bool { return !isAlike(other) }), anyInstalled)
		}
		if first := hooks[slices.IndexFunc(hooks, func(other installation.Hook) bool { return other.Name == h.Name })]; first.File != h.File {
			c.note("hooks", "the "+h.Event+" hook runs twice, from "+first.File+" and "+h.File+"; "+setupFix(scope.Project, "")+" --no-hooks")
		}
	}
}

func (c *checkup) reportHooks(alike []installation.Hook, anyInstalled bool) {
	var events []string
	for _, h := range alike {
		if !slices.Contains(events, h.Event) {
			events = append(events, h.Event)
		}
	}
	first := alike[0]
	these := page.Count(len(alike), "hook") + " (" + strings.Join(events, ", ") + ")"
	switch first.State {
	case installation.Live:
		c.pass("hooks", these+" live")
	case installation.Missing:
		if anyInstalled {
			c.problem("hooks", these+" not installed, as happens after an upgrade", setupFix(scope.User, ""))
		} else {
			c.note("hooks", "none installed, so nothing happens automatically; to add them, "+setupFix(scope.User, ""))
		}
	case installation.Invalid:
		c.problem("hooks", first.File+": "+first.Entry.Invalid.Error(), "correct that file")
	case installation.ProgramGone:
		c.problem("hooks", first.File+" runs "+first.Entry.Program+", which cannot be found", setupFix(first.Scope, ""))
	case installation.ProjectUntrusted:
		c.problem("hooks", "Codex ignores "+first.File+", because the project is not trusted",
			"start codex in this project and answer its question about trust")
	case installation.Untrusted:
		c.problem("hooks", "Codex skips "+these+" as untrusted", `start codex, and at "Hooks need review" trust those of omx`)
	case installation.OffInCodex:
		c.note("hooks", these+" switched off in Codex's config.toml")
	case installation.OffInOMX:
		c.note("hooks", these+" switched off under [automatic] in omx/config.toml")
	}
}
