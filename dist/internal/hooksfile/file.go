// Package hooksfile adds and removes our hooks in Codex's hooks.json, and changes no other
// byte. Codex ties its trust in a hook to the hook's position, so no other hook moves.
package hooksfile

import (
	"errors"
	"fmt"
	"strings"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/hook"
	"omx/dist/internal/lines"
	"omx/shared/jsondoc"
)

// placeholder is the matcher of an empty group that stands where ours was.
const placeholder = "omx-go: keeps later hooks in place"

// BOMFix is the remedy for a file that starts with a byte order mark.
const BOMFix = "save it as UTF-8 without a BOM"

// File is a hooks.json under edit.
type File struct {
	text string
	root *node
}

// Emptied remembers how the file, or an object or list in it, was spelled while it was
// empty. The keys are paths such as "/hooks", and "" for the whole file.
type Emptied map[string]string

// Parse reads the text of a hooks.json. A blank text has no hooks.
func Parse(text string) (*File, error) {
	f := &File{}
	if err := f.load(text); err != nil {
		return nil, err
	}
	events := f.root.member("hooks")
	if f.root != nil && f.root.kind != '{' || events != nil && events.kind != '{' {
		return nil, errors.New(`it should be an object like {"hooks": {...}}`)
	}
	for _, h := range hook.All() {
		if groups := events.member(h.Event); groups != nil && groups.kind != '[' {
			return nil, fmt.Errorf("%s should be a list", h.Event)
		}
	}
	return f, nil
}

func (f *File) load(text string) (err error) {
	f.text, f.root = text, nil
	if strings.TrimSpace(strings.TrimPrefix(text, lines.BOM)) != "" {
		f.root, err = parseTree(text)
	}
	return err
}

// String returns the text as edited so far.
func (f *File) String() string { return f.text }

// HasBOM reports a byte order mark, for which Codex ignores the whole file.
func (f *File) HasBOM() bool { return strings.HasPrefix(f.text, lines.BOM) }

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
		return codexconfig.Updated, f.setCommands(h, wanted)
	}
	ours := encode(group{h.Matcher, []handler{wanted}})
	for _, other := range f.groups(h) {
		if f.isPlaceholder(other) {
			return codexconfig.Added, f.splice(other.start, other.end, f.layOut(ours, f.indentAt(other.start)))
		}
	}
	if len(f.root.items()) == 0 {
		emptied[""] = f.text
		if err := f.load("{}" + lines.Ending(f.text)); err != nil {
			return "", err
		}
	}
	container, name, value := f.root.member("hooks").member(h.Event), "", ours
	if container == nil {
		container, name, value = f.root.member("hooks"), h.Event, "["+value+"]"
	}
	if container == nil {
		container, name, value = f.root, "hooks", "{"+encode(name)+":"+value+"}"
	}
	if len(container.children) == 0 && container != f.root {
		emptied[container.path()] = f.text[container.start:container.end]
	}
	return codexconfig.Added, f.appendTo(container, name, value)
}

// setCommands gives the hook's entry the commands of wanted.
func (f *File) setCommands(h hook.Hook, wanted handler) error {
	entry, _ := f.Find(h)
	old := entry.node.member("command")
	if err := f.splice(old.start, old.end, encode(wanted.Command)); err != nil {
		return err
	}
	entry, _ = f.Find(h)
	switch old := entry.node.member("commandWindows"); {
	case old != nil && wanted.Windows != "":
		return f.splice(old.start, old.end, encode(wanted.Windows))
	case old != nil:
		return f.cut(old)
	case wanted.Windows != "":
		return f.appendTo(entry.node, "commandWindows", encode(wanted.Windows))
	}
	return nil
}

// Remove takes the hook out. It reports whether that moved a hook of the user's,
// which happens only to one that they put after ours in the same group.
func (f *File) Remove(h hook.Hook, emptied Emptied) (moved bool, err error) {
	for err == nil {
		entry, found := f.Find(h)
		if !found {
			break
		}
		handlers := entry.node.parent
		switch ours := handlers.parent; {
		case len(handlers.children) > 1:
			moved = moved || !entry.node.isLast()
			err = f.cut(entry.node)
		case !ours.isLast():
			err = f.splice(ours.start, ours.end, encode(group{Matcher: placeholder}))
		default:
			err = f.drop(ours, emptied)
		}
	}
	return moved, err
}

// drop removes a node, with each container that was made for it.
func (f *File) drop(n *node, emptied Emptied) error {
	parent := n.parent
	if len(parent.children) > 1 {
		return f.cut(n)
	}
	spelling, existed := emptied[parent.path()]
	delete(emptied, parent.path())
	switch {
	case parent == f.root && existed:
		return f.load(spelling)
	case parent == f.root:
		return f.splice(parent.start, parent.end, "{}")
	case existed:
		return f.splice(parent.start, parent.end, spelling)
	}
	return f.drop(parent, emptied)
}

func (f *File) groups(h hook.Hook) []*node {
	return f.root.member("hooks").member(h.Event).items()
}

func (f *File) isPlaceholder(n *node) bool {
	return f.textOf(n.member("matcher")) == placeholder && len(n.member("hooks").items()) == 0
}

// textOf returns the value of a node that is a string, and otherwise "".
func (f *File) textOf(n *node) string {
	var text string
	if n == nil || f.decode(n, &text) != nil {
		return ""
	}
	return text
}

func (f *File) decode(n *node, value any) error {
	return jsondoc.Unmarshal([]byte(f.text[n.start:n.end]), value)
}

func encode(value any) string {
	text, _ := jsondoc.Marshal(value) // only strings and our own structs come here
	return string(text)
}
