package navigate

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/fault"
	"omx/shared/files"
	"omx/shared/git"
	"omx/shared/outline"
	"omx/shared/project"
)

// maxChanged is how many definitions of one diff are followed.
const maxChanged = 100

// Change is what has been edited.
type Change struct {
	Edited  []Target          // the names of definitions
	Removed []language.Symbol // in their files as these were
	Tests   []Target          // edited places in test files
	Doubt   string            // what else has changed
}

// Uncommitted compares the project's files with git's last commit.
func (n *Navigator) Uncommitted(ctx context.Context) (Change, error) {
	top, inGit := project.Checkout(n.Workspace.Project.Root)
	if !inGit {
		return Change{}, fault.New(fault.InvalidInput, "%s is not in a git repository, so it has no uncommitted changes; name a symbol", n.Workspace.Dir)
	}
	call := git.Call{Dir: top, GitDir: filepath.Join(top, ".git")}
	status, err := call.Run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	if err != nil {
		return Change{}, err
	}
	var change Change
	var others []string
	for _, entry := range git.SplitNul(status) {
		name := entry[len("XY "):]
		path := filepath.Join(top, name)
		role := files.RoleOf(name)
		isVisible := project.Contains(n.Workspace.Project.Root, path) && n.Workspace.Sandbox.CanRead(path)
		if !isVisible || role == files.Prose || role == files.Changelog || strings.HasPrefix(name, ".omx/") {
			continue
		}
		after, err := n.Workspace.Read(path)
		if fault.CodeOf(err) == fault.NotFound {
			after, err = source.New(path, nil), nil
		}
		if err != nil || after.Language() == "" || role == files.Vendored {
			others = append(others, name)
			continue
		}
		var committed string
		if entry[0] != '?' {
			committed, _ = call.Run(ctx, "cat-file", "blob", "HEAD:"+name) // a new file has none
		}
		if !change.add(source.New(path, []byte(committed)), after, role == files.Test) {
			others = append(others, name)
		}
	}
	if len(change.Edited)+len(change.Removed) > maxChanged {
		return Change{}, fault.New(fault.TooLarge, "the uncommitted changes touch over %d definitions; run all the tests, or name a symbol", maxChanged)
	}
	if len(others) > 0 {
		change.Doubt = "changes outside any definition were not followed: " + strings.Join(others[:min(len(others), maxNamed)], ", ")
	}
	return change, ctx.Err()
}

// add records the definitions whose lines differ. It reports whether they hold all the changed code.
func (c *Change) add(before, after *source.File, isTestFile bool) (isCovered bool) {
	old, now := symbols.Of(before), symbols.Of(after)
	isCovered = true
	oldLines, newLines := changedLines(before, after)
	for _, line := range newLines {
		start, _ := after.LineSpan(line)
		d, isHeld := holderOf(now, after, line)
		if isTestFile {
			c.Tests = append(c.Tests, Target{File: after, Offset: after.SkipBlanks(start)})
		} else if isHeld {
			c.addEdited(after, d)
		}
		isCovered = isCovered && (isHeld || isTestFile || isImport(after, line))
	}
	for _, line := range oldLines {
		d, isHeld := holderOf(old, before, line)
		i := slices.IndexFunc(now.Definitions, func(n outline.Definition) bool { return n.Name == d.Name && n.Container == d.Container })
		isRecorded := func(s language.Symbol) bool { return s.File == before && s.Offset == d.Offset }
		switch {
		case !isHeld:
			isCovered = isCovered && (isTestFile || isImport(before, line))
		case i >= 0 && isTestFile:
			c.Tests = append(c.Tests, Target{File: after, Offset: now.Definitions[i].Offset})
		case i >= 0:
			c.addEdited(after, now.Definitions[i])
		case !slices.ContainsFunc(c.Removed, isRecorded):
			c.Removed = append(c.Removed, language.Symbol{File: before, Definition: d})
		}
	}
	return isCovered
}

func (c *Change) addEdited(file *source.File, d outline.Definition) {
	word := strings.TrimPrefix(d.Name, "#")
	if t := (Target{file, d.Offset + len(d.Name) - len(word), word}); !slices.Contains(c.Edited, t) {
		c.Edited = append(c.Edited, t)
	}
}

// changedLines returns the lines, from 0, that only the one file or only the other has. It leaves out those without code.
func changedLines(before, after *source.File) (oldLines, newLines []int) {
	plain := func(file *source.File) string { return strings.ReplaceAll(string(file.Text), "\r\n", "\n") }
	oldText := source.New("", []byte(plain(before)))
	shift := 0
	for _, e := range udiff.Lines(plain(before), plain(after)) {
		first := oldText.LineOf(e.Start)
		removed, added := countLines(string(oldText.Text[e.Start:e.End])), countLines(e.New)
		for i := range removed {
			oldLines = append(oldLines, first+i)
		}
		for i := range added {
			newLines = append(newLines, first+shift+i)
		}
		shift += added - removed
	}
	return slices.DeleteFunc(oldLines, func(line int) bool { return isComment(before, line) }),
		slices.DeleteFunc(newLines, func(line int) bool { return isComment(after, line) })
}

func countLines(text string) int {
	return len(slices.Collect(strings.Lines(text)))
}

func isComment(file *source.File, line int) bool {
	start, end := file.LineSpan(line)
	return len(strings.TrimSpace(string(file.Code()[start:end]))) == 0
}

func isImport(file *source.File, line int) bool {
	start, end := file.LineSpan(line)
	return slices.ContainsFunc(language.Of(file).Imports(file), func(i language.Import) bool { return i.Start <= end && start < i.End })
}

// holderOf returns the outermost function on a line, or else the innermost definition. A decorator belongs to what follows it.
func holderOf(list symbols.List, file *source.File, line int) (holder outline.Definition, found bool) {
	for line < file.LineCount() && strings.HasPrefix(strings.TrimSpace(file.Lines(line, line)), "@") {
		line++
	}
	for _, d := range list.Definitions {
		if d.Line <= line+1 && line+1 <= d.EndLine {
			holder, found = d, true
			if symbols.IsFunction(d) {
				break
			}
		}
	}
	return holder, found
}
