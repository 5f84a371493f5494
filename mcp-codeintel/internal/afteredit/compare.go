package afteredit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/project"
)

const (
	// Of the files that use a changed name, minUsers are checked however long that takes,
	// and up to maxUsers while usersTime lasts.
	minUsers  = 8
	maxUsers  = 40
	usersTime = 400 * time.Millisecond
)

// problem is an error in a file.
type problem struct {
	path    string // as the file is called now
	line    int    // from 1
	message string
	source  string // the line's text, which stays the same when lines above it come and go
}

func problemAt(file *source.File, path string, line int, message string) problem {
	return problem{path, line + 1, message, strings.TrimSpace(file.Lines(line, line))}
}

// kind leaves out the line numbers that a message may have, as in "redeclared at a.go:12".
func (p problem) kind() string {
	return p.path + "\n" + strings.Join(strings.FieldsFunc(p.message, unicode.IsDigit), "")
}

// introduced returns the problems that are left when each old one has been paired with one
// of its kind: on a line with the same text if there is one.
func introduced(before, now []problem) []problem {
	left := slices.Clone(now)
	var unpaired []problem
	for _, old := range before {
		if i := slices.IndexFunc(left, func(p problem) bool { return p.source == old.source && p.kind() == old.kind() }); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			unpaired = append(unpaired, old)
		}
	}
	for _, old := range unpaired {
		if i := slices.IndexFunc(left, func(p problem) bool { return p.kind() == old.kind() }); i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
	}
	return left
}

// byParser finds the first syntax error of a file that had none.
func byParser(e edit) []problem {
	if e.now == nil || e.now == e.before || !language.Of(e.now).Traits().HasReliableGrammar || isBroken(e.before) {
		return nil
	}
	flaws, _ := symbols.Flaws(e.now)
	if len(flaws) == 0 {
		return nil
	}
	return []problem{problemAt(e.now, e.now.Path, e.now.LineOf(flaws[0].Offset), flaws[0].Message)} // the others mostly follow from it
}

func isBroken(file *source.File) bool {
	if file == nil {
		return false
	}
	flaws, _ := symbols.Flaws(file)
	return len(flaws) > 0
}

// comparison asks one language server about the files as they are, and as they were.
type comparison struct {
	workspace *workspace.Workspace
	server    *lsp.Server
	edits     []edit
}

func (c comparison) run(ctx context.Context) ([]problem, error) {
	now, failing, err := c.present(ctx)
	if err != nil || len(now) == 0 {
		return nil, err
	}
	var before []problem
	err = c.server.Pretend(ctx, c.formerFiles(), func() error {
		for _, e := range failing {
			if e.before == nil {
				continue
			}
			found, err := c.errorsIn(ctx, e.before, e.now.Path)
			if errors.Is(err, lsp.ErrRefused) { // then none of its errors is known to be new
				found, err = slices.DeleteFunc(slices.Clone(now), func(p problem) bool { return p.path != e.now.Path }), nil
			}
			if err != nil {
				return err
			}
			before = append(before, found...)
		}
		return nil
	})
	// A server may look for a module on disk, whatever we pretend.
	before = slices.DeleteFunc(before, c.namesGoneFile)
	return slices.DeleteFunc(introduced(before, now), c.wasHidden), err
}

// present returns the errors in the edited files and in their users, and the files that have them.
func (c comparison) present(ctx context.Context) (all []problem, failing []edit, err error) {
	check := func(e edit) error {
		found, err := c.errorsIn(ctx, e.now, e.now.Path)
		if errors.Is(err, lsp.ErrRefused) { // as for a file that belongs to no package
			all = append(all, byParser(e)...)
			return nil
		}
		if len(found) > 0 {
			all, failing = append(all, found...), append(failing, e)
		}
		return err
	}
	for _, e := range c.edits {
		if e.now == nil {
			continue
		}
		if err := check(e); err != nil {
			return nil, nil, err
		}
	}
	users, err := c.users(ctx)
	deadline := time.Now().Add(usersTime)
	for i := 0; err == nil && i < len(users) && (i < minUsers || time.Now().Before(deadline)); i++ {
		err = check(edit{users[i], users[i]})
	}
	return all, failing, err
}

func (c comparison) errorsIn(ctx context.Context, file *source.File, path string) (found []problem, err error) {
	report, err := c.server.Diagnose(ctx, file)
	if err == nil && report.Doubt != "" {
		return nil, fmt.Errorf("%w: %s", lsp.ErrRefused, report.Doubt)
	}
	for _, d := range report.Diagnostics {
		if d.IsError() {
			found = append(found, problemAt(file, path, d.Range.Start.Line, d.Message))
		}
	}
	return found, err
}

// users returns the other files that have a changed name, the likeliest to depend on it first.
func (c comparison) users(ctx context.Context) ([]*source.File, error) {
	var names []string
	for _, e := range c.edits {
		names = append(names, e.changedNames()...)
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" || name == language.AllNames })
	if len(names) == 0 {
		return nil, nil
	}
	tree, err := c.workspace.Files(ctx, c.server.Root, c.server.Spec.Serves)
	if err != nil {
		return nil, err
	}
	found, _, err := index.Scan(ctx, tree, names...)
	scores := map[*source.File]int{}
	for _, file := range found {
		scores[file] = c.likelihood(file, names)
	}
	found = slices.DeleteFunc(found, func(file *source.File) bool { return scores[file] == 0 })
	slices.SortStableFunc(found, func(a, b *source.File) int { return cmp.Compare(scores[b], scores[a]) })
	return found[:min(len(found), maxUsers)], err
}

// likelihood counts the changed names in a file, and doubles that if the file is beside an edited one or names it.
func (c comparison) likelihood(file *source.File, names []string) (score int) {
	for _, name := range names {
		isModule := slices.ContainsFunc(c.edits, func(e edit) bool { return e.isGone() && stemOf(e.before.Path) == name })
		if len(file.Uses(name)) > 0 || (isModule && bytes.Contains(file.Text, []byte(name))) {
			score++
		}
	}
	isNear := false
	for _, e := range c.edits {
		if file.Path == e.pathNow() {
			return 0
		}
		folder := filepath.Dir(e.path())
		isNear = isNear || filepath.Dir(file.Path) == folder ||
			bytes.Contains(file.Text, []byte(stemOf(e.path()))) || bytes.Contains(file.Text, []byte(filepath.Base(folder)))
	}
	if isNear {
		return 2 * score
	}
	return score
}

// formerFiles returns what to show the server in place of the disk. A file that did not exist is shown empty.
func (c comparison) formerFiles() (files []*source.File) {
	for _, e := range c.edits {
		if e.now != nil && (e.before == nil || e.isGone()) {
			files = append(files, emptied(e.now))
		}
	}
	for _, e := range c.edits {
		if e.before != nil {
			files = append(files, e.before)
		}
	}
	return files
}

// emptied keeps only the line without which a file of its language would be an error.
func emptied(file *source.File) *source.File {
	line := file.LineOf(file.SkipBlanks(0))
	if header := language.Of(file).Traits().Header; header != "" && bytes.HasPrefix(file.After(0), []byte(header)) {
		return source.New(file.Path, []byte(file.Lines(0, line)+"\n"))
	}
	return source.New(file.Path, nil)
}

func (c comparison) namesGoneFile(p problem) bool {
	return slices.ContainsFunc(c.edits, func(e edit) bool {
		return e.isGone() && len(source.New("", []byte(p.message)).Uses(stemOf(e.before.Path))) > 0
	})
}

// wasHidden reports whether a problem is on an old line of a file that did not parse, so that it could not show before.
func (c comparison) wasHidden(p problem) bool {
	return slices.ContainsFunc(c.edits, func(e edit) bool {
		return e.pathNow() == p.path && isBroken(e.before) && bytes.Contains(e.before.Text, []byte(p.source))
	})
}

// covers reports whether a server is for an edit's file.
func covers(server *lsp.Server, e edit) bool {
	return project.Contains(server.Root, e.path()) && server.Spec.Serves(source.TypedName(e.path()))
}
