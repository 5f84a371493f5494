package astgrep

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/files"
	"omx/shared/outline"
	"omx/shared/page"
	"omx/shared/textfile"
)

const (
	// largeFile is the size from which ast-grep may skip a file without a word.
	largeFile = 3_000_000
	// maxRepeated bounds the bytes of long lines that ast-grep would print for one file:
	// it repeats the whole line for each match.
	maxRepeated = 8 << 20
	longLine    = 1000
	// maxPiped bounds the files that each take a run of their own.
	maxPiped = 300
)

// extensions returns those of the files in which ast-grep finds a language. HTML holds others.
func extensions(language string) []string {
	return strings.Fields(map[string]string{
		"javascript": ".js .jsx .mjs .cjs .html .htm", "typescript": ".ts .mts .cts .html .htm", "tsx": ".tsx",
		"python": ".py .pyi .pyw .py3 .bzl", "ruby": ".rb .rake .ru .rbw .gemspec", "go": ".go", "rust": ".rs", "java": ".java",
		"kotlin": ".kt .ktm .kts", "swift": ".swift", "c": ".c .h", "cpp": ".cc .cpp .cxx .c++ .cu .ino .h .hh .hpp .hxx",
		"csharp": ".cs", "html": ".html .htm .xhtml", "css": ".css .scss .html .htm", "json": ".json", "yaml": ".yaml .yml",
		"php": ".php", "scala": ".scala .sc .sbt", "lua": ".lua", "bash": ".sh .bash .bats .ksh .zsh", "elixir": ".ex .exs",
	}[language])
}

// scope is the files that can have a match. We list them ourselves, because ast-grep
// silently passes over hidden, large and non-UTF-8 files, and tracked ones that git would ignore.
type scope struct {
	named    []string       // those that ast-grep reads by their paths
	piped    []*source.File // those that it reads only from its standard input
	minified []string       // left out
	unread   []string
}

func (s scope) doubt() string {
	var reasons []string
	if len(s.minified) > 0 {
		reasons = append(reasons, "minified, and not searched: "+page.Line(strings.Join(s.minified, ", "), 400))
	}
	if len(s.unread) > 0 {
		reasons = append(reasons, index.DescribeUnread(s.unread))
	}
	return strings.Join(reasons, "; ")
}

func scopeOf(ctx context.Context, w *workspace.Workspace, q Query) (scope, error) {
	tree, err := filesAt(ctx, w, q)
	if err != nil {
		return scope{}, err
	}
	word := []byte(longestLiteral(q))
	var s scope
	var skipped []string
	var mu sync.Mutex
	canMatch := func(text []byte) bool { return bytes.Contains(text, word) }
	s.unread, err = index.ReadAll(ctx, tree, canMatch, func(i int, content []byte) {
		if !canMatch(content) {
			return
		}
		path := filepath.Join(tree.Root, tree.Files[i])
		isMinified := repeatedBytes(content, word) > maxRepeated
		isSkipped := len(content) > largeFile || !utf8.Valid(content) || !isReadByName(path, q.Language)
		isEmbedded := q.Language != "html" && slices.Contains(extensions("html"), filepath.Ext(path))
		mu.Lock()
		defer mu.Unlock()
		switch {
		case isMinified:
			s.minified = append(s.minified, w.Show(path))
		case isSkipped && (isEmbedded || len(s.piped) == maxPiped):
			skipped = append(skipped, w.Show(path))
		case isSkipped:
			s.piped = append(s.piped, source.New(path, bytes.Clone(content)))
		default:
			s.named = append(s.named, w.Show(path))
		}
	})
	s.unread = append(s.unread, skipped...)
	slices.Sort(s.unread)
	slices.Sort(s.named)
	slices.Sort(s.minified)
	return s, err
}

func filesAt(ctx context.Context, w *workspace.Workspace, q Query) (files.Tree, error) {
	if info, err := os.Stat(q.Path); err == nil && info.Mode().IsRegular() {
		return files.Tree{Root: filepath.Dir(q.Path), Files: []string{filepath.Base(q.Path)}}, nil
	}
	known := extensions(q.Language)
	return w.Files(ctx, q.Path, func(name string) bool { return slices.Contains(known, strings.ToLower(filepath.Ext(name))) })
}

// isReadByName reports whether ast-grep takes a file for the language by its extension.
func isReadByName(path, language string) bool {
	extension := filepath.Ext(path)
	isUnknownToIt := slices.Contains([]string{".hxx", ".pyw", ".rake", ".ru"}, extension) || (language == "cpp" && extension == ".h")
	return !isUnknownToIt && slices.Contains(extensions(language), extension)
}

// longestLiteral returns a word that every match contains, or "".
func longestLiteral(q Query) (longest string) {
	if q.Language == "php" || q.Language == "html" { // whose keywords have no letter case
		return ""
	}
	code := outline.Code("pattern"+extensions(q.Language)[0], []byte(q.Pattern))
	isSeparator := func(r rune) bool { return r != '$' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, word := range strings.FieldsFunc(string(code), isSeparator) {
		if !strings.Contains(word, "$") && len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

// repeatedBytes estimates what ast-grep would print of a file's long lines, if each occurrence of word were a match.
func repeatedBytes(content, word []byte) (total int) {
	const bytesPerMatch = 10 // of a pattern without a word
	for line := range bytes.Lines(content) {
		switch {
		case len(line) < longLine:
		case len(word) == 0:
			total += len(line) * (len(line) / bytesPerMatch)
		default:
			total += len(line) * bytes.Count(line, word)
		}
	}
	return total
}

// asUTF8 returns a file's bytes with a letter for each one that is not UTF-8, so that all offsets hold.
func asUTF8(file *source.File) []byte {
	text := bytes.Clone(file.Text)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			text[i] = '_'
		}
		i += size
	}
	if file.HasBOM {
		return append([]byte(textfile.BOM), text...)
	}
	return text
}
