package lsp

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
)

// Cover readies the server for a question about every use of a word that stands
// in file. It returns why the answer may still be incomplete, if it may.
func (s *Server) Cover(ctx context.Context, w *workspace.Workspace, file *source.File, word string) (doubt string, err error) {
	if err := s.loadNewPackages(ctx); err != nil {
		return "", err
	}
	if err := s.openToAsk(ctx, file); err != nil {
		return "", err
	}
	if err := s.awaitEdits(ctx); err != nil {
		return "", err
	}
	if doubt, err = s.awaitLoaded(ctx); err != nil || doubt != "" {
		return doubt, err
	}
	if doubt, err = s.openUsers(ctx, w, word); err != nil || doubt != "" {
		return doubt, err
	}
	return s.outOfReach(ctx, w, file, word)
}

// mentions is where the server's files have the word that was asked about last.
type mentions struct {
	word  string
	found []index.Uses
}

// Mentions returns where the server's files have a word. The caller must not change the list.
func (s *Server) Mentions(ctx context.Context, w *workspace.Workspace, word string) ([]index.Uses, error) {
	if s.mentions.word != word {
		found, _, err := index.FindUses(ctx, w, s.Root, word, s.Spec.Serves)
		if err != nil {
			return nil, err
		}
		s.mentions = mentions{word, found}
	}
	return s.mentions.found, nil
}

// openUsers opens the files that have a word, for a server that knows only what is open.
func (s *Server) openUsers(ctx context.Context, w *workspace.Workspace, word string) (doubt string, err error) {
	if s.knowsEveryFile() {
		return "", nil
	}
	if doubt, ok := s.mentioned[word]; ok {
		return doubt, nil
	}
	found, err := s.Mentions(ctx, w, word)
	if err != nil {
		return "", err
	}
	limit := 10 * maxOpen
	if s.Spec.indexesLate { // and compiles each file to do so
		found, limit = s.notIndexed(found), maxOpen
	}
	if len(found) > limit {
		found = found[:limit]
		doubt = fmt.Sprintf("over %d files have this name, and %s may miss those that the project's configuration leaves out", limit, s.Spec.Name)
	}
	for _, uses := range found {
		trouble, err := s.openAndParse(ctx, uses.File)
		if err != nil {
			return "", err
		}
		if doubt == "" && trouble != "" {
			doubt = w.Show(uses.File.Path) + " has this name, and " + trouble
		}
	}
	if header, ok := s.misreadHeader(found); ok && doubt == "" {
		doubt = w.Show(header) + " has this name, and may be C or C++; give " + s.Spec.Name + " a compile_commands.json"
	}
	s.mentioned[word] = doubt
	return doubt, nil
}

// openAndParse waits for a server that indexes in its own time to have read the file.
// It returns why that reading is not to be trusted, if it is not.
func (s *Server) openAndParse(ctx context.Context, file *source.File) (trouble string, err error) {
	if !s.Spec.indexesLate {
		_, err := s.open(ctx, file)
		return "", err
	}
	report, err := s.pushed(ctx, file)
	return report.Doubt, err
}

// openToAsk fails for a file about which the server would give wrong answers.
func (s *Server) openToAsk(ctx context.Context, file *source.File) error {
	trouble, err := s.openAndParse(ctx, file)
	if trouble != "" {
		return fmt.Errorf("%s: %s", filepath.Base(file.Path), trouble)
	}
	return err
}

// awaitEdits waits for such a server to have read every open file as it is now.
func (s *Server) awaitEdits(ctx context.Context) error {
	return s.await(ctx, func(l *listener) bool {
		for path, d := range s.documents {
			if s.Spec.indexesLate && !l.published[path].isAbout(d) {
				return false
			}
		}
		return true
	})
}

// knowsEveryFile reports whether the server searches files that are not open. A tsconfig.json,
// pyright's settings or compile commands may leave some out, and often do so with the tests.
func (s *Server) knowsEveryFile() bool {
	if s.Spec.usesPython {
		_, hasConfig := workspace.Nearest(s.Root, s.Root, "pyrightconfig.json")
		settings, _ := os.ReadFile(filepath.Join(s.Root, "pyproject.toml")) // it need not exist
		return !hasConfig && !bytes.Contains(settings, []byte("pyright"))
	}
	return !s.Spec.usesNode && !s.Spec.indexesLate
}

// loadNewPackages asks about one new file in each folder, which makes the server load it.
func (s *Server) loadNewPackages(ctx context.Context) error {
	for folder, path := range s.unloaded {
		if file, err := source.Read(path); err == nil && s.mayRead(path) {
			_, _ = s.Diagnose(ctx, file) // a file that no build includes has no references to give
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		delete(s.unloaded, folder)
	}
	return nil
}
