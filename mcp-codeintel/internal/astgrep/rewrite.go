package astgrep

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/textfile"
)

// Changes turns the matches of a rewrite into changes. Of nested matches it takes
// the outer one, as ast-grep does, and counts the others as skipped.
func (r Result) Changes(w *workspace.Workspace) (changes []edit.Change, skipped int, err error) {
	for rest := r.Matches; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].File == rest[0].File {
			count++
		}
		change, err := changeOf(w, rest[:count])
		if err != nil {
			return nil, 0, err
		}
		changes, skipped, rest = append(changes, change), skipped+count-change.Count, rest[count:]
	}
	return changes, skipped, nil
}

func changeOf(w *workspace.Workspace, matches []Match) (edit.Change, error) {
	file, err := w.Read(filepath.FromSlash(matches[0].File))
	if err != nil {
		return edit.Change{}, err
	}
	shift := 0
	if file.HasBOM {
		shift = len(textfile.BOM)
	}
	var replacements []edit.Replacement
	done := 0
	for _, m := range matches {
		start := m.Range.Bytes.Start - shift
		isThere := start >= 0 && start <= len(file.Text) && bytes.HasPrefix(file.Text[start:], []byte(m.Text))
		if !isThere && !utf8.Valid(file.Text) {
			return edit.Change{}, fault.New(fault.InvalidInput, "a match in %s holds text that is not UTF-8, so nothing was changed; save the file as UTF-8", m.File)
		}
		if !isThere {
			return edit.Change{}, fault.New(fault.Busy, "%s was edited meanwhile, so nothing was changed; ask again", m.File)
		}
		if m.Replaced.Start >= done {
			replacements = append(replacements, edit.Replacement{Start: m.Replaced.Start - shift, End: m.Replaced.End - shift, Text: m.Replacement})
			done = m.Replaced.End
		}
	}
	return edit.NewChange(file, replacements)
}

// KeepOwn drops the matches in files that the code base at root does not own, and names those files.
func (r *Result) KeepOwn(ctx context.Context, w *workspace.Workspace, root string) (note string) {
	owners := map[string]workspace.Owner{}
	var others []string
	r.Matches = slices.DeleteFunc(r.Matches, func(m Match) bool {
		owner, isKnown := owners[m.File]
		if !isKnown {
			path, _ := w.Resolve(filepath.FromSlash(m.File)) // one that is gone is nobody's
			owner = w.OwnerOf(ctx, root, path)
			if owner == workspace.Own && edit.Confine(w, path) != nil {
				owner = "in a folder that is never edited"
			}
			owners[m.File] = owner
			if owner != workspace.Own {
				others = append(others, m.File+" is "+string(owner))
			}
		}
		return owner != workspace.Own
	})
	if len(others) == 0 {
		return ""
	}
	return "matches were left where " + page.Line(strings.Join(others, ", "), 400)
}
