package answer

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"omx/explore/internal/guard"
	"omx/shared/outline"
)

// referencePattern matches what may be a path, in backticks or bare, and the line numbers after it.
const referencePattern = "(?:`([^`:#\n]+)" + `|(?:\w+://)?([\pL\pN_./@+~-]*[./][\w-]+/?|\w+))` +
	"(?:(?::L?|#L|`?,? \\(?lines? |`:)" + `(\d+)(?:(?:-|–| to )L?(\d+))?(?::\d+)?)?` + "`?"

// Repository checks the paths and lines that a model names.
type Repository struct {
	guard   *guard.Guard
	files   []string
	pattern *regexp.Regexp
	lengths map[string]int
}

// NewRepository returns the checker for a guard's folder. With files, the paths
// below it, a name that lacks its leading folders is still found.
func NewRepository(g *guard.Guard, files []string) *Repository {
	return &Repository{guard: g, files: files, pattern: regexp.MustCompile(referencePattern), lengths: map[string]int{}}
}

// reference is a path in a line of text.
type reference struct {
	from, to    int // offsets in the text
	written     string
	path        string // relative to the guard's folder; empty if nothing has that name
	first, last int    // lines; 0 if none is given
	lines       int    // in the file; -1 for a folder, or for a name that several files have
}

func (ref reference) fault() string {
	switch {
	case ref.path == "":
		return "not found in the repository"
	case ref.lines >= 0 && max(ref.first, ref.last) > ref.lines:
		return fmt.Sprintf("no such line: the file has %d", ref.lines)
	}
	return ""
}

// references finds the paths in text: whatever exists, and whatever can only be meant as a path.
func (r *Repository) references(text string, offset int) (found []reference) {
	for _, at := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[max(0, at[2*n]):max(0, at[2*n+1])] }
		quoted := group(1) != ""
		ref := reference{from: offset + at[0], to: offset + at[1], written: cmp.Or(group(1), group(2))}
		ref.first, _ = strconv.Atoi(group(3))
		ref.last, _ = strconv.Atoi(group(4))
		isWord := !quoted && ref.first == 0 && !strings.ContainsAny(ref.written, "./")
		if isWord || strings.Contains(group(0), "://") {
			continue
		}
		ref.path, ref.lines = r.locate(ref.written)
		switch {
		case ref.path == "" && strings.Contains(ref.written, " "): // a command, perhaps with paths in it
			found = append(found, r.references(text[at[2]:at[1]], offset+at[2])...)
		case ref.path != "" || isMeantAsPath(ref, quoted):
			found = append(found, ref)
		}
	}
	return found
}

// isMeantAsPath tells "src/a.go" and "a.txt:3" from "and/or", "os.Open", "*.go" and "Node.js".
func isMeantAsPath(ref reference, quoted bool) bool {
	extension := strings.TrimPrefix(path.Ext(ref.written), ".")
	hasExtension := extension != "" && strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz") == ""
	inFolder := strings.Contains(ref.written, "/")
	switch {
	case strings.ContainsAny(ref.written, "*{("), "."+extension == ref.written:
		return false
	case hasExtension:
		return ref.first > 0 || inFolder || (quoted && isFileName(ref.written))
	}
	return inFolder && (ref.first > 0 || (quoted && strings.HasSuffix(ref.written, "/") && ref.written[0] != '/'))
}

func isFileName(name string) bool {
	return outline.Language(name) != "" || slices.Contains([]string{".md", ".toml", ".yaml", ".yml"}, path.Ext(name))
}

func (r *Repository) locate(written string) (relative string, lines int) {
	if resolved, err := r.guard.Resolve(written); err == nil {
		relative, _ = filepath.Rel(r.guard.Dir, resolved)
		if _, known := r.lengths[resolved]; !known {
			r.lengths[resolved] = countLines(resolved)
		}
		return filepath.ToSlash(relative), r.lengths[resolved]
	}
	for _, file := range r.files {
		if strings.HasSuffix(file, "/"+written) {
			if relative != "" {
				return written, -1
			}
			relative = file
		}
	}
	if relative == "" {
		return "", 0
	}
	return relative, countLines(filepath.Join(r.guard.Dir, relative))
}

// countLines returns -1 for what cannot be read as a file.
func countLines(path string) int {
	file, err := os.Open(path)
	if err != nil {
		return -1
	}
	defer file.Close()
	var counter lineCounter
	if _, err := io.Copy(&counter, file); err != nil {
		return -1
	}
	return max(1, counter.ended+counter.open)
}

type lineCounter struct{ ended, open int }

func (c *lineCounter) Write(data []byte) (int, error) {
	c.ended += bytes.Count(data, []byte("\n"))
	c.open = 1
	if bytes.HasSuffix(data, []byte("\n")) {
		c.open = 0
	}
	return len(data), nil
}

// marked puts a note after each path or line that does not exist. Quoted code is left alone.
func (r *Repository) marked(lines []string) (result []string) {
	fenced := false
	for _, text := range lines {
		fenced = fenced != isFence(text)
		if !fenced && !isFence(text) {
			text = r.mark(text)
		}
		result = append(result, text)
	}
	return result
}

func (r *Repository) mark(text string) string {
	var result strings.Builder
	copied := 0
	for _, ref := range r.references(text, 0) {
		if fault := ref.fault(); fault != "" {
			fmt.Fprintf(&result, "%s [%s]", text[copied:ref.to], fault)
			copied = ref.to
		}
	}
	return result.String() + text[copied:]
}

// fileIn reads an entry of the Files section. If its path does not exist, that is returned as missing.
func (r *Repository) fileIn(item string) (file File, missing string) {
	refs := r.references(item, 0)
	if len(refs) == 0 {
		return File{}, ""
	}
	ref := refs[0]
	if _, err := r.guard.Resolve(ref.path); err != nil || ref.path == "" {
		return File{}, ref.written
	}
	rest := item[ref.to:]
	if strings.HasPrefix(rest, "](") { // the target of a link
		_, rest, _ = strings.Cut(rest, ")")
	}
	file = File{Path: ref.path, StartLine: 1, EndLine: max(1, ref.lines), Reason: r.mark(strings.TrimLeft(rest, "*):-–— "))}
	if 0 < ref.first && ref.first <= ref.lines {
		file.StartLine, file.EndLine = ref.first, min(max(ref.first, ref.last), ref.lines)
	} else if ref.fault() != "" {
		file.Reason = strings.TrimSpace(fmt.Sprintf("%s [%s]", file.Reason, ref.fault()))
	}
	return file, ""
}
