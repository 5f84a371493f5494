package lsp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
)

// Spec says how to run one language server.
type Spec struct {
	Name       string   `toml:"-"`
	Command    []string `toml:"command"`
	Extensions []string `toml:"extensions"`
	LanguageID string   `toml:"language_id"`
	RootFiles  []string `toml:"root_files"` // the nearest folder with one of these is the server's root

	Install string   `toml:"-"`
	Version []string `toml:"-"` // the command that prints the version
	// LeavesTypesToChecker is set if the server's own diagnostics miss type errors.
	LeavesTypesToChecker bool `toml:"-"`

	projectFolders []string // where a project keeps its own copy of the program
	watched        []string // names and extensions of the other files that it is told about
	restartOn      []string // names of the files that it reads only at its start
	sync           syncMode

	// These may be nil.
	newAdapter func(standard) adapter
	accepts    func(program string) bool     // whether this copy of the program is a language server
	widenRoot  func(root, top string) string // moves the root outwards
}

// syncMode is how a server learns of edits on disk.
type syncMode int

const (
	syncByRestart      syncMode = iota // changed files are opened; new and deleted ones restart it
	syncByOpening                      // changed files are opened
	syncByNotification                 // workspace/didChangeWatchedFiles takes effect before the next request
)

func builtIn() []Spec {
	return []Spec{goplsSpec(), typeScriptSpec(), tsServerSpec(), pyrightSpec(), rustAnalyzerSpec(), clangdSpec()}
}

// Serves reports whether the server is for a file of this name.
func (s *Spec) Serves(path string) bool {
	return slices.Contains(s.Extensions, strings.ToLower(filepath.Ext(path)))
}

func (s *Spec) follows(name string) bool {
	return s.Serves(name) || slices.Contains(s.restartOn, name) ||
		slices.Contains(s.watched, name) || slices.Contains(s.watched, filepath.Ext(name))
}

// Find returns the program that would serve the folder dir of the code base at top.
func (s *Spec) Find(dir, top string) (string, bool) {
	for _, folders := range [][]string{s.projectFolders, nil} {
		if path, ok := child.Find(s.Command[0], dir, top, folders...); ok && (s.accepts == nil || s.accepts(path)) {
			return path, true
		}
	}
	return "", false
}

// rootFor returns the server's root for the folder dir of the code base at top.
func (s *Spec) rootFor(dir, top string) string {
	root, found := workspace.Nearest(dir, top, s.RootFiles...)
	switch {
	case !found:
		return top
	case s.widenRoot != nil:
		return s.widenRoot(root, top)
	default:
		return root
	}
}

func (s *Spec) languageID(file *source.File) string {
	extension := strings.ToLower(filepath.Ext(file.Path))
	unusual := map[string]string{".tsx": "typescriptreact", ".jsx": "javascriptreact", "shell": "shellscript"}
	return cmp.Or(s.LanguageID, unusual[extension], unusual[file.Language()], file.Language(), strings.TrimPrefix(extension, "."))
}
