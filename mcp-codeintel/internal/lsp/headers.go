package lsp

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/workspace"
)

// Without compile commands, clangd reads every .h file as C++. A function that it
// declares is then another symbol than the one in the .c files, and valid C has errors.

func isC(path string) bool { return filepath.Ext(path) == ".c" }

func isCPlusPlus(path string) bool {
	return slices.Contains([]string{".cc", ".cpp", ".cxx", ".C"}, filepath.Ext(path))
}

// guessesLanguage reports whether nothing in the project tells the server what language path is in.
func (s *Server) guessesLanguage(path string) bool {
	if !s.Spec.guessesFlags || filepath.Ext(path) != ".h" {
		return false
	}
	_, isDescribed := workspace.Nearest(filepath.Dir(path), s.Root, append([]string{"compile_flags.txt"}, s.Spec.projectFiles...)...)
	return !isDescribed
}

// isCHeader goes by the nearest source file, and among equally near ones by that of the same name. C++ wins a tie.
func (s *Server) isCHeader(header string) bool {
	folders := strings.Split(filepath.Dir(header), string(filepath.Separator))
	stem := strings.TrimSuffix(filepath.Base(header), ".h")
	best, answer := -1, false
	for path := range s.tree.Files() {
		if !isC(path) && !isCPlusPlus(path) {
			continue
		}
		nearness := 0
		for i, folder := range strings.Split(filepath.Dir(path), string(filepath.Separator)) {
			if i >= len(folders) || folder != folders[i] {
				break
			}
			nearness += 2
		}
		if filepath.Base(path) == stem+filepath.Ext(path) {
			nearness++
		}
		if nearness > best || nearness == best && !isC(path) {
			best, answer = nearness, isC(path)
		}
	}
	return answer
}

func (s *Server) guessedFlags() []string {
	return []string{"-I" + s.Root, "-I" + filepath.Join(s.Root, "include"), "-I" + filepath.Join(s.Root, "src")}
}

// declareLanguage gives the server a compile command for a header that is about to be opened.
func (s *Server) declareLanguage(ctx context.Context, header string, d *document) error {
	type command struct {
		Folder    string   `json:"workingDirectory"`
		Arguments []string `json:"compilationCommand"`
	}
	language := "-xobjective-c++-header" // clangd's own choice
	if d.isC = s.isCHeader(header); d.isC {
		language = "-xc-header"
	}
	var params struct {
		Settings struct {
			Commands map[string]command `json:"compilationDatabaseChanges"`
		} `json:"settings"`
	}
	params.Settings.Commands = map[string]command{header: {s.Root, slices.Concat([]string{"clang", language}, s.guessedFlags(), []string{header})}}
	return s.notify(ctx, "workspace/didChangeConfiguration", params)
}

// misreadHeader finds, among open files that have a name, a header that was read in another language than one of the sources.
func (s *Server) misreadHeader(found []index.Uses) (string, bool) {
	hasC := slices.ContainsFunc(found, func(u index.Uses) bool { return isC(u.File.Path) })
	hasCPlusPlus := slices.ContainsFunc(found, func(u index.Uses) bool { return isCPlusPlus(u.File.Path) })
	for _, uses := range found {
		d := s.documents[uses.File.Path]
		if (d.isC && hasCPlusPlus || !d.isC && hasC) && s.guessesLanguage(uses.File.Path) && !bytes.Contains(d.text, []byte(`extern "C"`)) {
			return uses.File.Path, true
		}
	}
	return "", false
}
