package lsp

import (
	"bytes"
	"context"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/walk"
)

// builds knows which Go files gopls leaves out of an answer. It looks at one
// build: one system, one set of tags and, without a go.work, one module.
type builds struct {
	excluded map[string]bool       // by path, whether it may be left out here
	others   map[string]otherFiles // by the folder of the module that is asked about
}

// otherFiles is the files outside one build.
type otherFiles struct {
	tree   walk.Tree
	byWord map[string][]index.Uses
}

// InOtherBuilds returns the uses of the word at offset that may mean the same
// symbol, in files that an answer about file does not cover. The near ones are in
// its package or import it; the far ones could only reach it through another.
func (s *Server) InOtherBuilds(ctx context.Context, file *source.File, offset int, word string) (near, far []index.Uses, err error) {
	if !s.Spec.seesOneBuild {
		return nil, nil, nil
	}
	module, _ := workspace.Nearest(filepath.Dir(file.Path), s.Root, "go.mod")
	others, known := s.builds.others[module]
	if !known {
		others = otherFiles{s.filesOutside(module), map[string][]index.Uses{}}
		s.builds.others[module] = others
	}
	found, known := others.byWord[word]
	if !known {
		if found, _, err = index.UsesIn(ctx, others.tree, word); err != nil {
			return nil, nil, err
		}
		found = slices.DeleteFunc(found, func(u index.Uses) bool { return !s.mayRead(u.File.Path) })
		others.byWord[word] = found
	}
	if len(found) == 0 {
		return nil, nil, nil
	}
	defined, err := s.Definitions(ctx, file, offset)
	if err != nil || len(defined) == 0 {
		return nil, nil, ctx.Err() // the question itself will meet the same trouble
	}
	folder := filepath.Dir(defined[0].Path)
	imported := []byte(importName(folder) + `"`)
	for _, u := range found {
		switch {
		case u.File.Path == file.Path:
		case filepath.Dir(u.File.Path) == folder:
			near = append(near, u)
		case !token.IsExported(word):
		case bytes.Contains(u.File.Text, imported):
			near = append(near, u)
		default:
			far = append(far, u)
		}
	}
	return near, far, nil
}

// importName returns the end of the import path of the package in folder.
func importName(folder string) string {
	manifest, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
	for line := range bytes.Lines(manifest) {
		if words := strings.Fields(string(line)); len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return filepath.Base(folder)
}

func (s *Server) filesOutside(module string) walk.Tree {
	_, isWorkspace := workspace.Nearest(module, "", "go.work")
	isLinked := isWorkspace || replacesLocally(module)
	type place struct{ isOwn, isReachable bool }
	places := map[string]place{}
	here := build.Default
	here.BuildTags = tagsIn(os.Getenv("GOFLAGS"))
	tree := walk.Tree{Root: s.Root}
	for path := range s.tree.Files() {
		dir, name := filepath.Split(path)
		relative, _ := filepath.Rel(s.Root, path) // both are absolute
		if !s.Spec.Serves(name) || isNeverBuilt(relative) {
			continue
		}
		p, known := places[dir]
		if !known {
			holder, _ := workspace.Nearest(filepath.Clean(dir), s.Root, "go.mod")
			p.isOwn = holder == module || isWorkspace
			p.isReachable = p.isOwn || isLinked || replacesLocally(holder)
			places[dir] = p
		}
		if _, known := s.builds.excluded[path]; !known && p.isOwn {
			s.builds.excluded[path] = mayBeLeftOut(here, dir, name)
		}
		if p.isReachable && (!p.isOwn || s.builds.excluded[path]) {
			tree.Files = append(tree.Files, relative)
		}
	}
	slices.Sort(tree.Files)
	return tree
}

// mayBeLeftOut goes by a file's name and constraints, and by its use of cgo, which needs a C compiler.
func mayBeLeftOut(here build.Context, dir, name string) bool {
	var head bytes.Buffer // MatchFile reads to the end of the imports
	here.OpenFile = func(path string) (io.ReadCloser, error) {
		file, err := os.Open(path)
		return struct {
			io.Reader
			io.Closer
		}{io.TeeReader(file, &head), file}, err
	}
	isBuilt, err := here.MatchFile(dir, name)
	if err != nil || !isBuilt || !bytes.Contains(head.Bytes(), []byte(`"C"`)) {
		return err == nil && !isBuilt
	}
	tree, _ := parser.ParseFile(token.NewFileSet(), "", head.Bytes(), parser.ImportsOnly)
	return slices.ContainsFunc(tree.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"C"` })
}

// replacesLocally reports whether a module builds with the source in another folder.
func replacesLocally(module string) bool {
	manifest, _ := os.ReadFile(filepath.Join(module, "go.mod"))
	return module != "" && bytes.Contains(manifest, []byte("=> ."))
}

func isNeverBuilt(relative string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(relative), "/"), func(name string) bool {
		return name == "testdata" || name == "vendor" || strings.HasPrefix(name, "_")
	})
}

func tagsIn(flags string) []string {
	for flag := range strings.FieldsSeq(flags) {
		if tags, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "tags="); ok {
			return strings.Split(tags, ",")
		}
	}
	return nil
}
