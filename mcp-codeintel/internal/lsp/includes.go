package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/jsondoc"
)

// notIndexed leaves the files that no compile command reaches for certain,
// or all if the server has not begun to index, as it may never do.
func (s *Server) notIndexed(found []index.Uses) []index.Uses {
	s.heard.mu.Lock()
	hasBegun := s.heard.hasWorked
	s.heard.mu.Unlock()
	if !hasBegun {
		return found
	}
	if s.compiled == nil {
		s.compiled = s.withHeaders(s.listedSources())
	}
	return slices.DeleteFunc(slices.Clone(found), func(u index.Uses) bool { return s.compiled[u.File.Path] })
}

func (s *Server) listedSources() (paths []string) {
	for _, name := range s.Spec.projectFiles {
		var commands []struct {
			Directory string `json:"directory"`
			File      string `json:"file"`
		}
		content, err := os.ReadFile(filepath.Join(s.Root, name))
		if err != nil || jsondoc.Unmarshal(content, &commands) != nil {
			continue
		}
		for _, c := range commands {
			paths = append(paths, filepath.Clean(c.File), filepath.Join(c.Directory, c.File))
		}
		break
	}
	return paths
}

// withHeaders adds what the sources include under no condition. A header is the one
// beside its includer, or else the only one whose path ends as the #include spells it.
func (s *Server) withHeaders(pending []string) map[string]bool {
	byName := map[string][]string{}
	for path := range s.tree.Files() {
		byName[filepath.Base(path)] = append(byName[filepath.Base(path)], path)
	}
	reached := map[string]bool{}
	for i := 0; i < len(pending); i++ {
		path := pending[i]
		if reached[path] || !s.tree.Follows(path) {
			continue
		}
		reached[path] = true
		file, err := source.Read(path)
		if err != nil {
			continue
		}
		for _, header := range file.Includes() {
			matches := slices.DeleteFunc(slices.Clone(byName[filepath.Base(header)]), func(path string) bool {
				return !strings.HasSuffix(filepath.ToSlash(path), "/"+header)
			})
			if beside := filepath.Join(filepath.Dir(path), header); s.tree.Follows(beside) {
				pending = append(pending, beside)
			} else if len(matches) == 1 {
				pending = append(pending, matches[0])
			}
		}
	}
	return reached
}
