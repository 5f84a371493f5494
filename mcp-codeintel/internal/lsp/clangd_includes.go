package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/jsondoc"
)

// notIndexed leaves the files that no compile command reaches for certain,
// or all if the server has not begun to index, as it may never do.
func (c *clangd) notIndexed(users []*source.File) []*source.File {
	c.heard.mu.Lock()
	hasBegun := c.hasBegunIndexing
	c.heard.mu.Unlock()
	if !hasBegun {
		return users
	}
	if c.compiled == nil {
		c.compiled = c.withHeaders(c.listedSources())
	}
	return slices.DeleteFunc(slices.Clone(users), func(f *source.File) bool { return c.compiled[f.Path] })
}

func (c *clangd) listedSources() (paths []string) {
	for _, name := range compileCommands() {
		var commands []struct {
			Directory string `json:"directory"`
			File      string `json:"file"`
		}
		content, err := os.ReadFile(filepath.Join(c.Root, name))
		if err != nil || jsondoc.Unmarshal(content, &commands) != nil {
			continue
		}
		for _, command := range commands {
			paths = append(paths, filepath.Clean(command.File), filepath.Join(command.Directory, command.File))
		}
		break
	}
	return paths
}

// withHeaders adds what the sources include under no condition. A header is the one
// beside its includer, or else the only one whose path ends as the #include spells it.
func (c *clangd) withHeaders(pending []string) map[string]bool {
	byName := map[string][]string{}
	for path := range c.tree.Files() {
		byName[filepath.Base(path)] = append(byName[filepath.Base(path)], path)
	}
	reached := map[string]bool{}
	for i := 0; i < len(pending); i++ {
		path := pending[i]
		if reached[path] || !c.tree.Follows(path) {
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
			if beside := filepath.Join(filepath.Dir(path), header); c.tree.Follows(beside) {
				pending = append(pending, beside)
			} else if len(matches) == 1 {
				pending = append(pending, matches[0])
			}
		}
	}
	return reached
}
