package lsp

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
)

// Without compile commands, clangd reads every .h file as C++. A function that it
// declares is then another symbol than the one in the .c files, and valid C has errors.

func isC(path string) bool { return filepath.Ext(path) == ".c" }

func isCPlusPlus(path string) bool {
	return slices.Contains([]string{".cc", ".cpp", ".cxx", ".C"}, filepath.Ext(path))
}

// guessesLanguage reports whether nothing in the project tells the server what language path is in.
func (c *clangd) guessesLanguage(path string) bool {
	if filepath.Ext(path) != ".h" {
		return false
	}
	_, isDescribed := workspace.Nearest(filepath.Dir(path), c.Root, append([]string{"compile_flags.txt"}, compileCommands()...)...)
	return !isDescribed
}

// isCHeader goes by the nearest source file, and among equally near ones by that of the same name. C++ wins a tie.
func (c *clangd) isCHeader(header string) bool {
	folders := strings.Split(filepath.Dir(header), string(filepath.Separator))
	stem := strings.TrimSuffix(filepath.Base(header), ".h")
	best, answer := -1, false
	for path := range c.tree.Files() {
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
		if nearness > best || (nearness == best && !isC(path)) {
			best, answer = nearness, isC(path)
		}
	}
	return answer
}

func (c *clangd) guessedFlags() []string {
	return []string{"-I" + c.Root, "-I" + filepath.Join(c.Root, "include"), "-I" + filepath.Join(c.Root, "src")}
}

// declareLanguage gives the server a compile command for a header that is about to be opened.
func (c *clangd) declareLanguage(ctx context.Context, header string) error {
	type command struct {
		Folder    string   `json:"workingDirectory"`
		Arguments []string `json:"compilationCommand"`
	}
	language := "-xobjective-c++-header" // clangd's own choice
	c.isReadAsC[header] = c.isCHeader(header)
	if c.isReadAsC[header] {
		language = "-xc-header"
	}
	var params struct {
		Settings struct {
			Commands map[string]command `json:"compilationDatabaseChanges"`
		} `json:"settings"`
	}
	params.Settings.Commands = map[string]command{header: {c.Root, slices.Concat([]string{"clang", language}, c.guessedFlags(), []string{header})}}
	return c.notify(ctx, "workspace/didChangeConfiguration", params)
}

// misreadHeader finds, among open files that have a name, a header that was read in another language than one of the sources.
func (c *clangd) misreadHeader(users []*source.File) (string, bool) {
	hasC := slices.ContainsFunc(users, func(f *source.File) bool { return isC(f.Path) })
	hasCPlusPlus := slices.ContainsFunc(users, func(f *source.File) bool { return isCPlusPlus(f.Path) })
	for _, user := range users {
		isMisread := hasC
		if c.isReadAsC[user.Path] {
			isMisread = hasCPlusPlus
		}
		if isMisread && c.guessesLanguage(user.Path) && !bytes.Contains(user.Text, []byte(`extern "C"`)) {
			return user.Path, true
		}
	}
	return "", false
}
