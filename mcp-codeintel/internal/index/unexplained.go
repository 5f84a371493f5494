package index

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/files"
	"omx/shared/outline"
)

// maxUnexplained is how many such places a result names.
const maxUnexplained = 5

// findUnexplained looks for the places that may define the name in a way that no reader
// saw. Any file that did not parse may have one. So may the others if nothing defines the
// name, since most languages can make a name at run time; Go cannot.
func (r *Result) findUnexplained(ctx context.Context, q Query) error {
	isDefined := slices.ContainsFunc(r.hits, func(h hit) bool {
		return r.entries[h.file].symbol("", int(h.record)).Name == q.Name
	})
	suspects := files.Tree{Root: r.tree.Root}
	for i, name := range r.tree.Files {
		isParsedBadly := r.entries[i] != nil && !r.entries[i].exact
		if isParsedBadly || (!isDefined && symbols.BackendFor(outline.Language(name)) != symbols.GoParser) {
			suspects.Files = append(suspects.Files, name)
		}
	}
	found, _, err := Scan(ctx, suspects, q.Name)
	for _, file := range found {
		if offset, ok := firstMention(file, q.Name); ok && len(r.Unexplained) < maxUnexplained {
			name, _ := filepath.Rel(r.tree.Root, file.Path) // the root holds it
			r.Unexplained = append(r.Unexplained, fmt.Sprintf("%s:%d", filepath.ToSlash(name), file.LineOf(offset)+1))
		}
	}
	r.Exact = r.Exact && len(r.Unexplained) == 0
	return err
}

// firstMention finds the name in code, or as a whole string.
func firstMention(file *source.File, name string) (int, bool) {
	if uses := file.Uses(name); len(uses) > 0 {
		return uses[0], true
	}
	offset := max(bytes.Index(file.Text, []byte(`"`+name+`"`)), bytes.Index(file.Text, []byte("'"+name+"'")))
	return offset, offset >= 0
}

// Doubt says why the result is not exact, if it is not.
func (r Result) Doubt() string {
	switch {
	case len(r.Unread) > 0:
		return DescribeUnread(r.Unread)
	case len(r.Unexplained) > 0:
		return fmt.Sprintf("the name may be defined in a way that no parser saw; it occurs at %s", strings.Join(r.Unexplained, ", "))
	case !r.Exact:
		return "patterns read some files, which no parser could"
	default:
		return ""
	}
}

// DescribeUnread names the paths that a search could not read.
func DescribeUnread(unread []string) string {
	const shown = 5
	list := strings.Join(unread[:min(len(unread), shown)], ", ")
	if len(unread) > shown {
		list += fmt.Sprintf(" and %d more", len(unread)-shown)
	}
	if list == ".git" {
		return "git could not list the files, so tracked ones that .gitignore matches were not read"
	}
	return "not read (too large, not UTF-8 text, or no access): " + list
}
