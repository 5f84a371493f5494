package lsp

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/jsondoc"
)

func scriptExtensions() []string {
	return []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}
}

func lockFiles() []string {
	return []string{"package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"}
}

func typeScriptSpec() Spec {
	return Spec{
		Name: "typescript", Command: []string{"tsc", "--lsp", "--stdio"}, Extensions: scriptExtensions(),
		Install: "npm install -g typescript", Version: []string{"tsc", "--version"},
		projectFolders: []string{child.NodeFolder}, accepts: isNativeTypeScript,
		watched: []string{".json"}, restartOn: lockFiles(), sync: syncByNotification,
		newAdapter: func(s standard) adapter { return &typeScript{s} },
	}
}

// isNativeTypeScript reads the version of the npm package that a tsc belongs to.
// Where that is hidden, as behind a version manager, a start has to show.
func isNativeTypeScript(program string) bool {
	const firstWithServer = 7
	resolved, _ := filepath.EvalSymlinks(program)
	var manifest struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	content, err := os.ReadFile(filepath.Join(resolved, "..", "..", "package.json"))
	if err != nil || jsondoc.Unmarshal(content, &manifest) != nil || manifest.Name != "typescript" {
		return true
	}
	major, _, _ := strings.Cut(manifest.Version, ".")
	number, _ := strconv.Atoi(major)
	return number >= firstWithServer
}

// typeScript is the server that tsc has from version 7.
type typeScript struct{ standard }

func (*typeScript) start(context.Context) startup {
	return startup{options: `{"disablePushDiagnostics":true}`, pullsDiagnostics: true}
}

// loaded is always true, because the server holds requests back until it is.
func (*typeScript) loaded() (bool, string) { return true, "" }

// opening notes the node_modules folders that serve a file.
func (t *typeScript) opening(_ context.Context, file *source.File) error {
	for dir := filepath.Dir(file.Path); ; dir = filepath.Dir(dir) {
		holder, found := workspace.Nearest(dir, t.Root, "package.json", "tsconfig.json")
		dir = holder
		if !found {
			dir = t.Root
		}
		modules := filepath.Join(dir, "node_modules")
		t.libraries.add(modules, filepath.Join(modules, "@types"), filepath.Join(modules, ".package-lock.json"))
		if dir == t.Root || dir == filepath.Dir(dir) {
			return nil
		}
	}
}

func (t *typeScript) cover(ctx context.Context, users []*source.File) (string, error) {
	return t.openAll(ctx, users)
}

// probe is needed because checking depends on comments, on checkJs in a chain of
// configurations, and on which of these includes the file.
func (*typeScript) probe(file *source.File, _ Report) probe {
	if file.Language() != "javascript" && !bytes.Contains(file.Text, []byte("@ts-nocheck")) {
		return probe{}
	}
	return probe{"\n;(0)();\n", check.UntypedScript}
}

// references goes on beyond "module.exports = { a }" and "const { a } = require(…)".
// To TypeScript, each side of such a shorthand is a symbol of its own.
func (t *typeScript) references(ctx context.Context, file *source.File, offset int, withDeclaration bool) ([]Location, error) {
	locations, err := t.standard.references(ctx, file, offset, withDeclaration)
	if err != nil || file.Language() != "javascript" {
		return locations, err
	}
	known := map[Location]bool{}
	for _, l := range locations {
		known[l] = true
	}
	for i := 0; i < len(locations); i++ {
		user, err := t.workspace.Read(locations[i].Path)
		if err != nil || !isCommonJSShorthand(user, user.Offset(locations[i].Position)) {
			continue
		}
		more, err := t.standard.references(ctx, user, user.Offset(locations[i].Position), withDeclaration)
		if err != nil {
			return nil, err
		}
		for _, l := range more {
			if !known[l] {
				known[l], locations = true, append(locations, l)
			}
		}
	}
	return locations, nil
}

// isCommonJSShorthand reports whether the word at offset may be exported or imported as a property.
func isCommonJSShorthand(file *source.File, offset int) bool {
	word, start := file.WordAt(offset)
	next := file.Next(start + len(word))
	usesCommonJS := bytes.Contains(file.Text, []byte("exports")) || bytes.Contains(file.Text, []byte("require("))
	return usesCommonJS && (next == ',' || next == '}')
}

// rename starts at the definition, since at an import TypeScript would only add an
// alias. It goes on beyond each re-export, which TypeScript turns into "new as old".
func (t *typeScript) rename(ctx context.Context, file *source.File, offset int, name string) (WorkspaceEdit, error) {
	word, _ := file.WordAt(offset)
	start := Location{Path: file.Path, Position: file.Position(offset)}
	if defined, err := t.definitions(ctx, file, offset); err == nil && len(defined) > 0 && t.wordAt(defined[0]) == word {
		start = defined[0]
	}
	all := WorkspaceEdit{Edits: map[string][]Edit{}}
	done := map[Location]bool{}
	for pending := []Location{start}; len(pending) > 0; pending = pending[1:] {
		from, err := t.workspace.Read(pending[0].Path)
		if err != nil {
			return WorkspaceEdit{}, err
		}
		proposed, err := t.standard.rename(ctx, from, from.Offset(pending[0].Position), name)
		if err != nil {
			return WorkspaceEdit{}, err
		}
		all.Operations = slices.Concat(all.Operations, proposed.Operations)
		for path, edits := range proposed.Edits {
			for _, e := range edits {
				at := Location{Path: path, Position: e.Range.Start}
				if done[at] {
					continue
				}
				if e.NewText == name+" as "+word {
					e.NewText, pending = name, append(pending, at)
				}
				done[at], all.Edits[path] = true, append(all.Edits[path], e)
			}
		}
	}
	return all, nil
}
