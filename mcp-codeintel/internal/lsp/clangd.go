package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/watch"
	"omx/shared/jsondoc"
)

func clangdSpec() Spec {
	return Spec{
		Name: "clangd", Command: []string{"clangd", "--log=error"},
		Extensions: []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"},
		Install:    "apt install clangd, or brew install llvm", Version: []string{"clangd", "--version"},
		restartOn: []string{"compile_commands.json", "compile_flags.txt", ".clangd"}, sync: syncByOpening,
		newAdapter: func(s standard) adapter { return &clangd{standard: s, isReadAsC: map[string]bool{}} },
	}
}

// compileCommands returns where a project may have them, from the root.
func compileCommands() []string {
	return []string{"compile_commands.json", "build/compile_commands.json"}
}

// clangd indexes in its own time. It has read a file once it publishes diagnostics for that version.
type clangd struct {
	standard
	hasBegunIndexing bool            // under the listener's lock
	compiled         map[string]bool // the files that compile commands reach; nil if not worked out
	isReadAsC        map[string]bool // by header whose language we had to guess
}

func (c *clangd) start(context.Context) startup {
	options, _ := jsondoc.Marshal(struct { // strings always encode
		Flags []string `json:"fallbackFlags"`
	}{c.guessedFlags()})
	return startup{options: string(options)}
}

// observe counts work from its announcement: clangd is at it already, and says "begin" only after our reply.
func (c *clangd) observe(method string, m message) {
	if method == "window/workDoneProgress/create" {
		c.heard.working[string(m.Token)], c.hasBegunIndexing = true, true
	}
}

func (c *clangd) changed(changes []watch.Change) error {
	if len(changes) > 0 {
		c.compiled = nil
	}
	return nil
}

func (c *clangd) opening(ctx context.Context, file *source.File) error {
	if !c.guessesLanguage(file.Path) {
		return nil
	}
	return c.declareLanguage(ctx, file.Path)
}

func (c *clangd) ready(ctx context.Context, file *source.File) error {
	report, err := c.diagnose(ctx, file)
	if report.Doubt != "" {
		return fmt.Errorf("%s: %s", filepath.Base(file.Path), report.Doubt)
	}
	return err
}

func (c *clangd) cover(ctx context.Context, users []*source.File) (doubt string, err error) {
	if err := c.awaitEdits(ctx); err != nil {
		return "", err
	}
	users = c.notIndexed(users)
	if len(users) > maxOpen { // it compiles each one
		users, doubt = users[:maxOpen], c.tooManyFiles(maxOpen)
	}
	for _, user := range users {
		report, err := c.diagnose(ctx, user)
		if err != nil {
			return "", err
		}
		if doubt == "" && report.Doubt != "" {
			doubt = c.workspace.Show(user.Path) + " has this name, and " + report.Doubt
		}
	}
	if header, ok := c.misreadHeader(users); ok && doubt == "" {
		doubt = c.workspace.Show(header) + " has this name, and may be C or C++; give clangd a compile_commands.json"
	}
	return doubt, nil
}

// awaitEdits waits for clangd to have read every open file as it is now.
func (c *clangd) awaitEdits(ctx context.Context) error {
	return c.await(ctx, func() bool {
		for path, d := range c.documents {
			if !c.heard.published[path].isAbout(d) {
				return false
			}
		}
		return true
	})
}

func (c *clangd) diagnose(ctx context.Context, file *source.File) (Report, error) {
	report, err := c.pushed(ctx, file, publication.isAbout)
	report.Doubt = headerTrouble(report.Diagnostics)
	return report, err
}

// headerTrouble says so if clangd could not read all that a file includes.
// What it then makes of the code is unrelated to what the code means.
func headerTrouble(diagnostics []Diagnostic) string {
	for _, d := range diagnostics {
		isInHeader := d.Severity == severityError && strings.HasPrefix(d.Message, "In included file:")
		if code := string(d.Code); isInHeader || code == `"pp_file_not_found"` || code == `"fatal_too_many_errors"` {
			cause, _, _ := strings.Cut(d.Message, "\n")
			return fmt.Sprintf("clangd cannot compile it (%s); fix that, or give it a compile_commands.json", cause)
		}
	}
	return ""
}

// definitions asks for a hover first: in code that it has not compiled, clangd guesses a definition by its name.
func (c *clangd) definitions(ctx context.Context, file *source.File, offset int) ([]Location, error) {
	if text, err := c.Hover(ctx, file, offset); text == "" {
		return nil, err
	}
	return c.standard.definitions(ctx, file, offset)
}
