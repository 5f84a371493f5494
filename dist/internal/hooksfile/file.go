// Package hooksfile adds and removes our hooks in Codex's hooks.json, and changes no other
// byte. Codex ties its trust in a hook to the hook's position, so no other hook moves.
package hooksfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/hook"
	"omx/dist/internal/lines"
	"omx/shared/jsondoc"
	"omx/shared/textfile"
)

// placeholder is the matcher of an empty group that stands where ours was.
const placeholder = "omx-go: keeps later hooks in place"

// BOMFix is the remedy for a file that starts with a byte order mark.
const BOMFix = "save it as UTF-8 without a BOM"

// File is a hooks.json under edit.
type File struct {
	text string
	root jsondoc.Node
}

// Emptied remembers how the file, or an object or list in it, was spelled while it was
// empty. The keys are paths such as "/hooks", and "" for the whole file.
type Emptied map[string]string

// Parse reads the text of a hooks.json. A blank text has no hooks.
func Parse(text string) (*File, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("it is not UTF-8 text")
	}
	f := &File{}
	if err := f.load(text); err != nil {
		return nil, err
	}
	events := f.root.Member("hooks")
	if isOther(f.root, '{') || isOther(events, '{') {
		return nil, errors.New(`it should be an object like {"hooks": {...}}`)
	}
	for _, h := range hook.All() {
		if isOther(events.Member(h.Event), '[') {
			return nil, fmt.Errorf("%s should be a list", h.Event)
		}
	}
	return f, nil
}

// isOther reports whether there is a value, and it is not of the kind.
func isOther(n jsondoc.Node, kind jsontext.Kind) bool { return n.Exists() && n.Kind() != kind }

// load replaces the text. Nodes from before are stale afterwards.
func (f *File) load(text string) (err error) {
	f.text, f.root = text, jsondoc.Node{}
	if strings.TrimSpace(strings.TrimPrefix(text, textfile.BOM)) != "" {
		f.root, err = jsondoc.Read(text)
	}
	return err
}

// String returns the text as edited so far.
func (f *File) String() string { return f.text }

// HasBOM reports a byte order mark, for which Codex ignores the whole file.
func (f *File) HasBOM() bool { return strings.HasPrefix(f.text, textfile.BOM) }

// Install makes the hook run the omx at path. An entry that exists keeps its other settings.
func (f *File) Install(h hook.Hook, path string, emptied Emptied) (codexconfig.Outcome, error) {
	wanted := handlerFor(h, path)
	if entry, found := f.Find(h); found {
		if entry.Invalid != nil {
			return "", entry.Invalid
		}
		if entry.handler.Command == wanted.Command && entry.handler.Windows == wanted.Windows {
			return codexconfig.Unchanged, nil
		}
		return codexconfig.Updated, f.setCommands(entry.node, wanted)
	}
	ours := encode(group{h.Matcher, []handler{wanted}})
	for _, other := range f.groups(h) {
		if isPlaceholder(other) {
			return codexconfig.Added, f.set(other, ours)
		}
	}
	if f.root.Len() == 0 {
		emptied[""] = f.text
		if err := f.load("{}" + lines.Ending(f.text)); err != nil {
			return "", err
		}
	}
	container, name, value := f.root.Member("hooks").Member(h.Event), "", ours
	if !container.Exists() {
		container, name, value = f.root.Member("hooks"), h.Event, "["+value+"]"
	}
	if !container.Exists() {
		container, name, value = f.root, "hooks", "{"+encode(name)+":"+value+"}"
	}
	if container.Len() == 0 && container != f.root {
		emptied[pathOf(container)] = container.Raw()
	}
	return codexconfig.Added, f.load(container.Insert(container.Len(), name, value))
}

// setCommands gives a handler the commands of wanted.
func (f *File) setCommands(old jsondoc.Node, wanted handler) error {
	settings := jsondoc.AsObject([]byte(old.Raw()))
	settings.SetText("command", wanted.Command)
	settings.SetText("commandWindows", wanted.Windows)
	if wanted.Windows == "" {
		settings.Delete("commandWindows")
	}
	return f.set(old, string(settings.Value()))
}

// Remove takes the hook out. It reports whether that moved a hook of the user's,
// which happens only to one that they put after ours in the same group.
func (f *File) Remove(h hook.Hook, emptied Emptied) (moved bool, err error) {
	for err == nil {
		entry, found := f.Find(h)
		if !found {
			break
		}
		handlers := entry.node.Parent()
		switch ours := handlers.Parent(); {
		case handlers.Len() > 1:
			moved = moved || !entry.node.IsLast()
			err = f.drop(entry.node, emptied)
		case !ours.IsLast():
			err = f.set(ours, encode(group{Matcher: placeholder}))
		default:
			err = errors.Join(f.drop(ours, emptied), f.dropLastPlaceholders(h, emptied))
		}
	}
	return moved, err
}

// dropLastPlaceholders removes those that no group follows, since they keep no hook's position.
func (f *File) dropLastPlaceholders(h hook.Hook, emptied Emptied) error {
	groups := f.groups(h)
	if len(groups) == 0 || !isPlaceholder(groups[len(groups)-1]) {
		return nil
	}
	if err := f.drop(groups[len(groups)-1], emptied); err != nil {
		return err
	}
	return f.dropLastPlaceholders(h, emptied)
}

// drop removes a node, with each container that was made for it.
func (f *File) drop(n jsondoc.Node, emptied Emptied) error {
	parent := n.Parent()
	if parent.Len() > 1 {
		return f.load(parent.Remove(func(child jsondoc.Node) bool { return child == n }))
	}
	spelling, existed := emptied[pathOf(parent)]
	delete(emptied, pathOf(parent))
	switch {
	case parent == f.root && existed:
		return f.load(spelling)
	case parent == f.root:
		return f.load(parent.Respell("{}"))
	case existed:
		return f.load(parent.Respell(spelling))
	}
	return f.drop(parent, emptied)
}

// set puts a value in the place of a node.
func (f *File) set(n jsondoc.Node, value string) error {
	parsed, err := jsondoc.Read(value)
	if err != nil {
		return err
	}
	return f.load(n.Set(parsed))
}

func (f *File) groups(h hook.Hook) []jsondoc.Node {
	return slices.Collect(f.root.Member("hooks").Member(h.Event).Children())
}

func isPlaceholder(group jsondoc.Node) bool {
	return group.Member("matcher").Text() == placeholder && group.Member("hooks").Len() == 0
}

// pathOf names a node that is reached through objects alone.
func pathOf(n jsondoc.Node) string {
	if !n.Parent().Exists() {
		return ""
	}
	return pathOf(n.Parent()) + "/" + n.Name()
}

func encode(value any) string {
	text, _ := jsondoc.Marshal(value) // only strings and our own structs come here
	return string(text)
}
