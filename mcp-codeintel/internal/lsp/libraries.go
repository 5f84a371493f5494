package lsp

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
)

// libraries is the stamps of the places where packages get installed. They are
// too large to follow file by file, and a server remembers a failed import, so
// it is restarted when one of them changes.
type libraries map[string]source.Stamp

func (l libraries) add(paths ...string) {
	for _, path := range paths {
		if _, known := l[path]; !known {
			l[path], _ = source.StampOf(path) // one that is missing may yet appear
		}
	}
}

func (l libraries) changed() bool {
	for path, stamp := range l {
		if now, _ := source.StampOf(path); now != stamp {
			return true
		}
	}
	return false
}

// addNode notes the node_modules folders that serve a file.
func (l libraries) addNode(file, root string) {
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		holder, found := workspace.Nearest(dir, root, "package.json", "tsconfig.json")
		if dir = holder; !found {
			dir = root
		}
		modules := filepath.Join(dir, "node_modules")
		l.add(modules, filepath.Join(modules, "@types"), filepath.Join(modules, ".package-lock.json"))
		if dir == root || dir == filepath.Dir(dir) {
			return
		}
	}
}

// CheckImports has the server restarted if it reports a Go import as broken whose module has been
// downloaded since its start. No file of the project need change for that, so it would never look again.
func (s *Server) CheckImports(ctx context.Context, w *workspace.Workspace, report Report) error {
	for _, d := range report.Diagnostics {
		rest, isBroken := strings.CutPrefix(d.Message, "could not import ")
		if !isBroken || string(d.Code) != `"BrokenImport"` {
			continue
		}
		if program, ok := child.Find("go", s.Root, s.Root, ""); ok && s.moduleCache == "" {
			output, _ := child.Run(ctx, w, s.Root, program, "env", "GOMODCACHE") // the finding stands without it
			s.moduleCache = strings.TrimSpace(string(output.Stdout))
		}
		imported, _, _ := strings.Cut(rest, " ")
		if s.moduleCache != "" && isDownloadedSince(s.startedAt, s.moduleCache, imported) {
			return errOutdated
		}
	}
	return nil
}

// isDownloadedSince looks at each version of each module that could hold a package.
func isDownloadedSince(since time.Time, cache, imported string) bool {
	escaped := regexp.MustCompile(`[A-Z]`).ReplaceAllString(imported, "!$0")
	for module := strings.ToLower(escaped); module != path.Dir(module); module = path.Dir(module) {
		versions, _ := fs.Glob(os.DirFS(cache), module+"@*")
		for _, version := range versions {
			if info, err := os.Stat(filepath.Join(cache, version)); err == nil && info.ModTime().After(since) {
				return true
			}
		}
	}
	return false
}

// addPython notes the project's interpreter and its packages, and returns its path.
func (l libraries) addPython(ctx context.Context, w *workspace.Workspace, root string) string {
	top := w.RootOf(root)
	for _, folder := range child.PythonFolders() {
		l.add(filepath.Join(root, folder), filepath.Join(top, folder))
	}
	python, ok := child.FindPython(root, top)
	if !ok {
		return ""
	}
	output, _ := child.Run(ctx, w, root, python, "-c", `import sys; print(*sys.path, sep="\n")`) // the server does without
	for line := range strings.Lines(string(output.Stdout)) {
		if folder := strings.TrimSpace(line); strings.HasSuffix(folder, "-packages") {
			l.add(folder)
		}
	}
	return python
}
