package check

import (
	"context"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
)

// GoVet compiles and vets a module's packages.
func GoVet() Checker {
	return Checker{Name: "go vet", Program: "go", Install: "Go", projectFiles: []string{"go.mod"}, run: runGo}
}

func runGo(ctx context.Context, j *Job) error {
	var folders, built []string
	for _, file := range j.Files {
		if ok, err := build.Default.MatchFile(filepath.Split(file)); err == nil && !ok {
			j.Unchecked[file] = "its name or build constraints leave it out on this system"
		} else {
			folders, built = append(folders, filepath.Dir(file)), append(built, file)
		}
	}
	if len(built) == 0 {
		return nil
	}
	slices.Sort(folders)
	targets := j.relative(slices.Compact(folders))
	if _, inModule := workspace.Nearest(j.Dir, "", "go.mod"); !inModule && len(targets) == 1 {
		targets, _ = filepath.Glob(filepath.Join(folders[0], "*.go")) // go accepts a package as a list of files
	}
	output, err := j.exec(ctx, append([]string{"vet"}, targets...)...)
	if err != nil || output.ExitCode == 0 {
		return err
	}
	// vet stops at a package's first error, and prints it as it does a mere finding.
	compiled, err := j.exec(ctx, slices.Concat([]string{"test", "-c", "-vet=off", "-gcflags=-e", "-o", os.DevNull}, targets)...)
	if err != nil {
		return err
	}
	j.readGo(string(compiled.Stderr), Error, "compile")
	j.readGo(string(output.Stderr), Warning, "vet")
	if compiled.ExitCode != 0 {
		return j.stoppedByErrors(compiled)
	}
	if len(j.Diagnostics) == 0 {
		return j.failure(output)
	}
	return nil
}

// readGo adds the findings in the go command's output that are not there yet.
func (j *Job) readGo(output, severity, code string) {
	type place struct {
		file            string
		line, character int
	}
	seen := map[place]bool{}
	for _, d := range j.Diagnostics {
		seen[place{d.File, d.Line, d.Character}] = true
	}
	files := map[string]*source.File{}
	added := false
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "\t") {
			if added {
				j.Diagnostics[len(j.Diagnostics)-1].Message += "\n" + strings.TrimSpace(line)
			}
			continue
		}
		d, message, ok := cutPlace(strings.TrimPrefix(line, "vet: "))
		added = false
		if !ok {
			continue
		}
		d.File, d.Severity, d.Code, d.Message = j.absolute(d.File), severity, code, message
		if files[d.File] == nil {
			files[d.File], _ = source.Read(d.File) // without it the column stays in bytes
		}
		if file := files[d.File]; file != nil {
			start, end := file.LineSpan(d.Line - 1)
			d.Character = file.Position(min(start+d.Character-1, end)).Character + 1
		}
		if at := (place{d.File, d.Line, d.Character}); !seen[at] {
			seen[at], added = true, true
			j.Diagnostics = append(j.Diagnostics, d)
		}
	}
}
