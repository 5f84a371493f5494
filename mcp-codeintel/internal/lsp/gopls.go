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
	"omx/mcp-codeintel/internal/watch"
)

// maxUnloaded is the number of new packages from which a restart is the quicker way to load them.
const maxUnloaded = 20

func goplsSpec() Spec {
	return Spec{
		Name: "gopls", Command: []string{"gopls"}, Extensions: []string{".go"},
		Install: "go install golang.org/x/tools/gopls@latest", Version: []string{"gopls", "version"},
		watched: []string{"go.mod", "go.sum", "go.work", "modules.txt"}, sync: syncByNotification,
		newAdapter: func(s standard) adapter { return &gopls{standard: s, unloaded: map[string]string{}} },
	}
}

// gopls loads a new package only when it is asked about one of its files.
type gopls struct {
	standard
	unloaded    map[string]string // by folder, a new file that it may not have loaded
	moduleCache string            // known once an import has failed
}

func (*gopls) start(context.Context) startup {
	return startup{options: `{"pullDiagnostics":true,"linksInHover":false,"diagnosticsTrigger":"Save"}`, pullsDiagnostics: true}
}

// loaded is always true, because gopls holds requests back until it is.
func (*gopls) loaded() (bool, string) { return true, "" }

func (g *gopls) changed(changes []watch.Change) error {
	for _, change := range changes {
		if change.Kind == watch.Created && g.Spec.Serves(change.Path) {
			g.unloaded[filepath.Dir(change.Path)] = change.Path
		}
	}
	if len(g.unloaded) > maxUnloaded {
		return errOutdated
	}
	return nil
}

func (g *gopls) cover(ctx context.Context, _ []*source.File) (string, error) {
	for folder, path := range g.unloaded {
		if file, err := g.workspace.Read(path); err == nil {
			_, _ = g.Diagnose(ctx, file) // a file that no build includes has no references to give
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		delete(g.unloaded, folder)
	}
	return "", nil
}

// diagnose has gopls restarted if it reports a broken import whose module has been downloaded
// since its start. No file of the project need change for that, so it would never look again.
func (g *gopls) diagnose(ctx context.Context, file *source.File) (Report, error) {
	report, err := g.pulledOrPushed(ctx, file)
	for _, d := range report.Diagnostics {
		rest, isBroken := strings.CutPrefix(d.Message, "could not import ")
		if !isBroken || string(d.Code) != `"BrokenImport"` {
			continue
		}
		if program, ok := child.Find("go", g.Root, g.Root); ok && g.moduleCache == "" {
			output, _ := child.Run(ctx, g.workspace, g.Root, program, "env", "GOMODCACHE") // the finding stands without it
			g.moduleCache = strings.TrimSpace(string(output.Stdout))
		}
		imported, _, _ := strings.Cut(rest, " ")
		if g.moduleCache != "" && isDownloadedSince(g.startedAt, g.moduleCache, imported) {
			return Report{}, errOutdated
		}
	}
	return report, err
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
