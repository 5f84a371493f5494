package navigate

import (
	"context"
	"slices"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// classID is where the name of a Python class stands.
type classID struct {
	path   string
	offset int
}

// member is a method or attribute, with its class and all that this derives from.
type member struct {
	Target
	class   classID
	lineage map[classID]bool
}

func (m member) isRelated(other member) bool { return m.lineage[other.class] || other.lineage[m.class] }

// inOverrides renames the Python members that override a renamed one, or that one
// overrides. Left behind, they would silently stop being called.
func (r *renaming) inOverrides(ctx context.Context, t Target) error {
	if !r.renamesMember(t.Word) {
		return nil
	}
	found, _, err := index.FindUses(ctx, r.Workspace, r.Workspace.RootOf(t.File.Path), t.Word,
		func(path string) bool { return family(path) == "python" })
	if err != nil {
		return err
	}
	var renamed, others []member
	for _, uses := range found {
		for _, m := range r.membersNamed(uses.File, t.Word) {
			if r.covers(m.Target) {
				renamed = append(renamed, m)
			} else {
				others = append(others, m)
			}
		}
	}
	if len(others) == 0 {
		return nil
	}
	for _, m := range slices.Concat(renamed, others) {
		r.addLineage(ctx, Target{File: m.File, Offset: m.class.offset}, m.lineage)
	}
	for {
		i := slices.IndexFunc(others, func(m member) bool { return slices.ContainsFunc(renamed, m.isRelated) })
		if i < 0 {
			return ctx.Err()
		}
		next := others[i]
		renamed, others = append(renamed, next), slices.Delete(others, i, i+1)
		if err := r.from(ctx, next.Target); err != nil {
			return err
		}
		if err := r.inExcludedFiles(ctx, next.Target); err != nil {
			return err
		}
	}
}

// renamesMember looks only at the edited files, which spares any other name a scan of the project.
func (r *renaming) renamesMember(name string) bool {
	for path := range r.edits {
		file, err := r.Workspace.Read(path) // the rename reports one that cannot be read
		if err == nil && slices.ContainsFunc(r.membersNamed(file, name), func(m member) bool { return r.covers(m.Target) }) {
			return true
		}
	}
	return false
}

func (r *renaming) membersNamed(file *source.File, name string) (members []member) {
	classes := map[string]classID{} // the latest of each qualified name
	for _, d := range r.Index.SymbolsOf(file).Definitions {
		if d.Kind == outline.Class {
			classes[outline.Qualify(d.Container, d.Name)] = classID{file.Path, d.Offset}
		} else if class, ok := classes[d.Container]; ok && d.Name == name {
			members = append(members, member{Target{file, d.Offset, name}, class, map[classID]bool{}})
		}
	}
	return members
}

// addLineage adds a class and, as the server resolves them, all its bases.
func (r *renaming) addLineage(ctx context.Context, class Target, lineage map[classID]bool) {
	id := classID{class.File.Path, class.Offset}
	if d, _ := r.Index.SymbolsOf(class.File).At(class.Offset); lineage[id] || d.Kind != outline.Class {
		return
	}
	lineage[id] = true
	for _, offset := range baseNames(class.File, class.Offset) {
		if base, ok := r.definitionOf(ctx, Target{File: class.File, Offset: offset}); ok {
			r.addLineage(ctx, base, lineage)
		}
	}
}

// baseNames returns where the words stand between the parentheses of the class
// whose name is at offset. It leaves out type arguments.
func baseNames(file *source.File, offset int) (words []int) {
	var open []byte
	for i := offset; i < len(file.Text) && (len(open) > 0 || file.Text[i] != ':'); i++ {
		switch c := file.Text[i]; {
		case c == '#':
			for i < len(file.Text) && file.Text[i] != '\n' {
				i++
			}
		case c == '(' || c == '[':
			open = append(open, c)
		case (c == ')' || c == ']') && len(open) > 0:
			open = open[:len(open)-1]
		case string(open) == "(":
			if word, start := file.WordAt(i); word != "" && start == i {
				words, i = append(words, i), i+len(word)-1
			}
		}
	}
	return words
}
