package navigate

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// maxUnseen is how many of the places that a server passed over a reply names.
const maxUnseen = 10

// audit looks for what an answer lacks: the places that have the symbol's name,
// and of which the server cannot say what they mean.
type audit struct {
	*Navigator
	server *lsp.Server
	seen   map[lsp.Location]bool // what the answer holds
	unseen []Target
}

func (a *audit) covers(t Target) bool {
	return a.seen[lsp.Location{Path: t.File.Path, Position: t.File.Position(t.Offset)}]
}

// check asks the server about the uses of t's name that suspects keeps.
func (a *audit) check(ctx context.Context, t Target, suspects func(*source.File, []int) []int) error {
	found, err := a.server.Mentions(ctx, a.Workspace, t.Word)
	if err != nil {
		return err
	}
	var others []Target
	for _, uses := range found {
		for _, offset := range suspects(uses.File, uses.Offsets) {
			if use := (Target{uses.File, offset, t.Word}); !a.covers(use) {
				others = append(others, use)
			}
		}
	}
	if len(others) == 0 {
		return nil
	}
	reaches := a.scopeOf(ctx, t)
	for _, use := range others {
		if len(a.unseen) <= maxUnseen && reaches(use) && !a.server.Resolves(ctx, use.File, use.Offset) {
			a.unseen = append(a.unseen, use)
		}
	}
	return ctx.Err()
}

// scopeOf tells where the symbol at t can be named: a local one in its function, a static one in its file.
func (a *audit) scopeOf(ctx context.Context, t Target) func(Target) bool {
	anywhere := func(Target) bool { return true }
	defined, ok := a.definitionOf(ctx, t)
	for l := range a.seen {
		ok = ok && l.Path == defined.File.Path
	}
	if !ok {
		return anywhere
	}
	path, list := defined.File.Path, a.Index.SymbolsOf(defined.File)
	if d, isListed := list.At(defined.Offset); isListed {
		if family(path) == "c" && !isHeader(path) && strings.HasPrefix(d.Signature, "static ") {
			return func(use Target) bool { return use.File.Path == path }
		}
		return anywhere
	}
	for _, d := range list.Definitions {
		holds := func(t Target) bool {
			line := t.File.LineOf(t.Offset) + 1
			return t.File.Path == path && d.Line <= line && line <= d.EndLine
		}
		if (d.Kind == outline.Function || d.Kind == outline.Method) && holds(defined) && !followsDot(defined.File, defined.Offset) {
			// A macro of C can use its caller's variables.
			return func(use Target) bool {
				return holds(use) || a.isInMacroOf(use, defined.File.Lines(d.Line-1, d.EndLine-1))
			}
		}
	}
	return anywhere
}

// isInMacroOf reports whether use stands in the body of a macro that code names.
func (a *audit) isInMacroOf(use Target, code string) bool {
	line := use.File.LineOf(use.Offset) + 1
	return family(use.File.Path) == "c" && slices.ContainsFunc(a.Index.SymbolsOf(use.File).Definitions, func(d outline.Definition) bool {
		return d.Line <= line && line <= d.EndLine && strings.HasPrefix(d.Signature, "#") && strings.Contains(code, d.Name)
	})
}

// isMember reports whether t names a method or a field, which code can reach without an import.
func (a *audit) isMember(ctx context.Context, t Target) bool {
	defined, ok := a.definitionOf(ctx, t)
	if !ok {
		return false
	}
	d, _ := a.Index.SymbolsOf(defined.File).At(defined.Offset)
	return d.Kind == outline.Method || d.Kind == outline.Property || followsDot(defined.File, defined.Offset) // self.x = 1
}

func followsDot(file *source.File, offset int) bool {
	return bytes.HasSuffix(file.Text[:offset], []byte(".")) && !bytes.HasSuffix(file.Text[:offset], []byte("..."))
}

// doubt names the places, if there are any.
func (a *audit) doubt() string {
	if len(a.unseen) == 0 {
		return ""
	}
	var places []string
	for _, t := range a.unseen[:min(len(a.unseen), maxUnseen)] {
		places = append(places, fmt.Sprint(a.Workspace.Show(t.File.Path), ":", t.File.LineOf(t.Offset)+1))
	}
	list := strings.Join(slices.Compact(places), ", ")
	if len(a.unseen) > maxUnseen {
		list += " and more"
	}
	return fmt.Sprintf("%s also stands where %s does not follow it (code for other builds, macros, unknown types): %s",
		a.unseen[0].Word, a.server.Spec.Name, list)
}

func joinDoubts(a, b string) string { return strings.Trim(a+"; "+b, "; ") }

func (a *audit) definitionOf(ctx context.Context, t Target) (Target, bool) {
	locations, err := a.server.Definitions(ctx, t.File, t.Offset)
	if err != nil || len(locations) == 0 {
		return Target{}, false
	}
	defined, err := a.targetAt(locations[0])
	return defined, err == nil
}

func (a *audit) targetAt(l lsp.Location) (Target, error) {
	file, err := a.Workspace.Read(l.Path)
	if err != nil {
		return Target{}, err
	}
	word, offset := file.WordAt(file.Offset(l.Position))
	return Target{file, offset, word}, nil
}
