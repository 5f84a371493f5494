package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/project"
)

// outOfReach says so if a file that the server never reads may use a definition named word:
// a component with a script inside, or Python outside the server's root.
func (s *Server) outOfReach(ctx context.Context, w *workspace.Workspace, file *source.File, word string) (doubt string, err error) {
	top := s.Root
	if s.Spec.usesPython {
		top = w.RootOf(file.Path)
	}
	if top == s.Root && !s.hasComponents() {
		return "", nil
	}
	found, _, err := index.FindUses(ctx, w, top, word, func(path string) bool { return s.Spec.Serves(path) || s.Spec.isComponent(path) })
	var definers, unread []*source.File
	for _, uses := range found {
		if s.Spec.isComponent(uses.File.Path) || !project.Contains(s.Root, uses.File.Path) {
			unread = append(unread, uses.File)
		} else {
			definers = append(definers, uses.File)
		}
	}
	for _, definer := range definers {
		if len(unread) == 0 || !defines(definer, word) {
			continue
		}
		imports := regexp.MustCompile(`(?m)^\s*(from|import)\s.*\b` + regexp.QuoteMeta(pythonPackage(definer.Path)) + `\b`)
		for _, user := range unread {
			if !s.Spec.usesPython || imports.Match(user.Text) {
				return fmt.Sprintf("%s has this name too, and %s does not read it; search for the name with rg", w.Show(user.Path), s.Spec.Name), err
			}
		}
	}
	return "", err
}

func (s *Spec) isComponent(path string) bool {
	return s.usesNode && slices.Contains([]string{".vue", ".svelte", ".astro"}, filepath.Ext(path))
}

func (s *Server) hasComponents() bool {
	if !s.Spec.usesNode {
		return false
	}
	for path := range s.tree.Files() {
		if s.Spec.isComponent(path) {
			return true
		}
	}
	return false
}

func defines(file *source.File, word string) bool {
	for _, d := range symbols.Of(file).Definitions {
		if d.Name == word {
			return true
		}
	}
	return false
}

// pythonPackage returns the outermost package that holds a module, or else the module's own name.
func pythonPackage(path string) string {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "__init__.py")); err != nil {
			break
		}
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
