package doctor

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"omx/dist/internal/hook"
	"omx/dist/internal/hooksfile"
	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/rules"
)

// checkHooks reports on our hooks, given the products that are set up.
func (c *checkup) checkHooks(setUp []product.Product) {
	foundIn := make(map[string][]string) // files, by hook
	for _, l := range c.layers {
		file, err := l.ReadHooks()
		if err != nil {
			c.problem("hooks", err.Error(), "correct that file")
			continue
		}
		doc, err := hooksfile.Parse(file.Text)
		if err != nil {
			c.problem("hooks", file.Path+": "+err.Error(), "correct that file")
			continue
		}
		if doc.HasBOM() {
			c.problem("hooks", "Codex ignores "+file.Path+", because it starts with a byte order mark", hooksfile.BOMFix)
		}
		for _, h := range hook.All() {
			if entry, found := doc.Find(h); found {
				foundIn[h.Name] = append(foundIn[h.Name], file.Path)
				c.checkHook(l, file, h, entry)
			}
		}
	}
	for _, h := range hook.All() {
		switch files := foundIn[h.Name]; {
		case len(files) == 0 && h.ServesAny(setUp):
			c.line("note", "hooks", "there is no "+h.Event+" hook, which "+h.Purpose+"; to add it, "+setupFix(scope.User, ""))
		case len(files) > 1:
			c.line("note", "hooks", "the "+h.Event+" hook runs twice, from "+strings.Join(files, " and ")+
				"; "+setupFix(scope.Project, "")+" --no-hooks")
		}
	}
}

func (c *checkup) checkHook(l layer, file scope.File, h hook.Hook, entry hooksfile.Entry) {
	name := "the " + h.Event + " hook in " + file.Path
	// Codex resolves links in CODEX_HOME, and in no other part of the path.
	state := c.layers[0].Config.HookState(entry.Key(file.Path), entry.Key(filepath.Join(l.Root, filepath.Base(file.Path))))
	_, missing := exec.LookPath(entry.Program)
	switch {
	case entry.Invalid != nil:
		c.problem("hooks", file.Path+": "+entry.Invalid.Error(), "correct that file")
	case missing != nil:
		c.problem("hooks", name+" runs "+entry.Program+", which cannot be found", setupFix(l.Kind, ""))
	case !l.loaded:
		c.line("note", "hooks", "Codex ignores "+name+", because the project is not trusted")
	case state.Disabled() || slices.ContainsFunc(c.layers, func(l layer) bool { return l.loaded && l.Config.HooksOff() }):
		c.line("note", "hooks", name+" is switched off in config.toml")
	case state.TrustedHash != entry.Hash():
		c.line("note", "hooks", name+` is untrusted, so Codex skips it; start codex, and trust it at "Hooks need review"`)
	default:
		c.line("ok", "hooks", name+" is trusted")
	}
}

// checkWrapperRules looks for an allow rule over sparkshell itself. Codex offers to save one
// at an approval prompt, and it lets every wrapped command out of the sandbox.
func (c *checkup) checkWrapperRules(ctx context.Context) {
	set, err := rules.Load("")
	if err != nil {
		c.line("note", "rules", "not checked: "+err.Error())
		return
	}
	var reported []string
	for _, argv := range wrapperCalls() {
		match, err := set.Match(ctx, argv)
		if err != nil {
			c.problem("rules", err.Error(), "correct that; until then sparkshell refuses every command from Codex")
			return
		}
		prefix := strings.Join(match.Prefix, " ")
		if match.Decision == rules.Allow && !slices.Contains(reported, prefix) {
			reported = append(reported, prefix)
			c.problem("rules", "an allow rule covers `"+prefix+"`, so any command behind it runs outside the sandbox unasked",
				"remove that rule from "+strings.Join(set.Files, " or ")+", or add the command that it is meant for to its pattern")
		}
	}
}

// wrapperCalls returns each way to spell sparkshell in front of a command that no rule names.
func wrapperCalls() [][]string {
	spellings := [][]string{{"omx", "sparkshell"}, {"omx-sparkshell"}}
	if self, err := locate.Self(); err == nil {
		spellings = append(spellings, []string{self.Path, "sparkshell"})
	}
	if p, err := product.Named("sparkshell"); err == nil {
		if path, err := locate.Built(p); err == nil {
			spellings = append(spellings, []string{path})
		}
	}
	var calls [][]string
	for _, words := range spellings {
		for _, option := range []string{"--", "--shell"} {
			calls = append(calls, slices.Concat(words, []string{option, "any-command"}))
		}
	}
	return calls
}
