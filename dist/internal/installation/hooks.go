package installation

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"omx/dist/internal/hook"
	"omx/dist/internal/hooksfile"
	"omx/shared/userconfig"
)

// HookState says whether Codex runs a hook, and if not, why.
type HookState int

// The states.
const (
	Live             HookState = iota
	Missing                    // no hooks.json has it
	Invalid                    // Codex cannot read its settings
	ProgramGone                // the omx that it names is not there
	ProjectUntrusted           // it is in a project that the user does not trust
	Untrusted                  // the user has not yet trusted it
	OffInCodex                 // switched off in Codex's config.toml
	OffInOMX                   // switched off in the user's omx/config.toml
)

// Hook is one of our hooks in one hooks.json.
type Hook struct {
	hook.Hook
	State HookState
	Entry hooksfile.Entry
	File  string // empty if Missing
	Scope string // the kind of scope that File belongs to
}

// Hooks returns each entry of ours, and each hook that a product here needs and no file has.
func (ls Layers) Hooks() ([]Hook, error) {
	switches, err := userconfig.LoadAutomatic()
	if err != nil {
		return nil, err
	}
	var hooks []Hook
	for _, l := range ls {
		found, err := ls.hooksOf(l)
		if err != nil {
			return nil, err
		}
		hooks = append(hooks, found...)
	}
	products := ls.Products()
	for _, h := range hook.All() {
		isFound := slices.ContainsFunc(hooks, func(found Hook) bool { return found.Name == h.Name })
		if !isFound && h.ServesAny(products) {
			hooks = append(hooks, Hook{Hook: h, State: Missing})
		}
	}
	for i, h := range hooks {
		if !h.IsOn(switches) && h.State != Invalid && h.State != ProgramGone {
			hooks[i].State = OffInOMX
		}
	}
	return hooks, nil
}

func (ls Layers) hooksOf(l Layer) ([]Hook, error) {
	file, err := l.ReadHooks()
	if err != nil {
		return nil, err
	}
	doc, err := hooksfile.Parse(file.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	if doc.HasBOM() {
		return nil, fmt.Errorf("%s starts with a byte order mark, so Codex ignores it: %s", file.Path, hooksfile.BOMFix)
	}
	var hooks []Hook
	for _, h := range hook.All() {
		if entry, found := doc.Find(h); found {
			hooks = append(hooks, Hook{Hook: h, State: ls.stateOf(l, file.Path, entry), Entry: entry, File: file.Path, Scope: l.Kind})
		}
	}
	return hooks, nil
}

func (ls Layers) stateOf(l Layer, file string, entry hooksfile.Entry) HookState {
	// Codex resolves links in CODEX_HOME, and in no other part of the path.
	recorded := ls.User().Config.HookState(entry.Key(file), entry.Key(filepath.Join(l.Root, filepath.Base(file))))
	allOff := slices.ContainsFunc(ls, func(l Layer) bool { return l.Loaded && l.Config.HooksOff() })
	_, notFound := exec.LookPath(entry.Program)
	switch {
	case entry.Invalid != nil:
		return Invalid
	case notFound != nil:
		return ProgramGone
	case !l.Loaded:
		return ProjectUntrusted
	case recorded.Disabled() || allOff:
		return OffInCodex
	case recorded.TrustedHash != entry.Hash():
		return Untrusted
	}
	return Live
}
