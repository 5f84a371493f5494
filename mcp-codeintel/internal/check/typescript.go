package check

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/jsondoc"
)

// UntypedScript says why TypeScript checks only a file's syntax.
const UntypedScript = "TypeScript skips files with @ts-nocheck, and checks JavaScript only with checkJs or // @ts-check"

// TypeScript is tsc's command line.
func TypeScript() Checker {
	return Checker{
		Name: "tsc", Program: "tsc", Install: "npm install -g typescript", projectFolders: []string{child.NodeFolder},
		projectFiles: []string{"tsconfig.json", "jsconfig.json"}, run: runTypeScript,
	}
}

func runTypeScript(ctx context.Context, j *Job) error {
	projects := j.typeScriptProjects()
	if len(projects) == 0 {
		projects = [][]string{append([]string{"--allowJs", "--target", "esnext", "--module", "preserve", "--jsx", "preserve", "--skipLibCheck"}, j.relative(j.Files)...)}
	}
	seen := map[string]bool{}
	for i := 0; i < len(projects); i++ {
		// The two flags keep it from writing build information into the project.
		args := slices.Concat([]string{"--noEmit", "--pretty", "false", "--listFiles", "--incremental", "false", "--composite", "false"}, projects[i])
		output, err := j.exec(ctx, args...)
		if err != nil {
			return err
		}
		pending := slices.DeleteFunc(slices.Clone(j.Files), func(file string) bool { return seen[file] })
		j.readTypeScript(string(output.Stdout), seen)
		j.noteUntyped(ctx, projects[i], pending)
		// After a syntax error or a bad option, tsc checks no types.
		stopped := slices.ContainsFunc(j.Diagnostics, func(d Diagnostic) bool {
			isSyntax := len(d.Code) == len("TS1000") && strings.HasPrefix(d.Code, "TS1")
			return isSyntax || filepath.Ext(d.File) == ".json"
		})
		if stopped || (output.ExitCode != 0 && len(j.Diagnostics) == 0) {
			return j.stoppedByErrors(output)
		}
		if i == 0 && slices.ContainsFunc(j.Files, func(file string) bool { return !seen[file] }) {
			projects = append(projects, j.referencedProjects(ctx, projects[0])...)
		}
	}
	for _, file := range j.Files {
		if !seen[file] {
			j.Unchecked[file] = "tsconfig.json does not include it"
		}
	}
	return nil
}

func (j *Job) typeScriptProjects() [][]string {
	for _, name := range []string{"tsconfig.json", "jsconfig.json"} {
		if _, err := os.Stat(j.absolute(name)); err == nil {
			return [][]string{{"-p", name}}
		}
	}
	return nil
}

// typeScriptConfig is a configuration with all that it extends.
type typeScriptConfig struct {
	Options struct {
		CheckJS bool `json:"checkJs"`
	} `json:"compilerOptions"`
	References []struct {
		Path string `json:"path"`
	} `json:"references"`
}

func (j *Job) showConfig(ctx context.Context, project []string) (config typeScriptConfig) {
	if output, err := j.exec(ctx, append([]string{"--showConfig"}, project...)...); err == nil {
		_ = jsondoc.Unmarshal(output.Stdout, &config) // without it, less is called checked
	}
	return config
}

// noteUntyped records which of the files tsc only parses in a project.
func (j *Job) noteUntyped(ctx context.Context, project, paths []string) {
	checksJS := sync.OnceValue(func() bool { return j.showConfig(ctx, project).Options.CheckJS })
	for _, path := range paths {
		file, err := source.Read(path)
		if err != nil {
			continue
		}
		// Only the comments before the first code count.
		_, shebangEnd := file.LineSpan(0)
		if !bytes.HasPrefix(file.Text, []byte("#!")) {
			shebangEnd = 0
		}
		head := strings.Fields(strings.ReplaceAll(string(file.Text[:file.SkipBlanks(shebangEnd)]), "//", " "))
		isAskedFor := file.Language() != "javascript" || slices.Contains(head, "@ts-check") || checksJS()
		delete(j.TypesOff, path)
		if !isAskedFor || slices.Contains(head, "@ts-nocheck") {
			j.TypesOff[path] = UntypedScript
		}
	}
}

// referencedProjects returns the projects that a tsconfig.json only points to.
func (j *Job) referencedProjects(ctx context.Context, project []string) [][]string {
	config := j.showConfig(ctx, project)
	var projects [][]string
	for _, reference := range config.References {
		projects = append(projects, []string{"-p", j.absolute(reference.Path)})
	}
	return projects
}

// readTypeScript reads "path(line,column): error TS1: text", and the list of files.
func (j *Job) readTypeScript(output string, seen map[string]bool) {
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		place, rest, _ := strings.Cut(line, "): error ")
		var d Diagnostic
		open := strings.LastIndexByte(place, '(')
		if _, err := fmt.Sscanf(place[open+1:], "%d,%d", &d.Line, &d.Character); err == nil && open > 0 && rest != "" {
			d.File, d.Severity = j.absolute(place[:open]), Error
			d.Code, d.Message, _ = strings.Cut(rest, ": ")
			j.Diagnostics = append(j.Diagnostics, d)
		} else if strings.HasPrefix(line, " ") && len(j.Diagnostics) > 0 {
			j.Diagnostics[len(j.Diagnostics)-1].Message += "\n" + strings.TrimSpace(line)
		} else {
			seen[j.absolute(line)] = true
		}
	}
}
