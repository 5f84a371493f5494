package language

import (
	"strings"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

type rust struct{ generic }

func (rust) Traits() Traits {
	return Traits{Family: "rust", Checkers: []check.Checker{check.Cargo()}, Inheritance: Hides, HasReliableGrammar: true}
}

// CanMean passes over a macro's variables.
func (r rust) CanMean(file *source.File, offset int, s Symbol) bool {
	return file.Previous(offset) != '$' && r.generic.CanMean(file, offset, s)
}

func (rust) TestAt(file *source.File, _ int, around outline.Definition) (string, bool) {
	return around.Name, hasAnnotation(file, around, "#[", "test")
}

func (rust) TestCommands(root string, tests []Test) (commands []Command) {
	for dir, tests := range byProject(root, tests, "Cargo.toml") {
		argv := []string{"cargo", "test"}
		if areFewAndNamed(tests) {
			argv = append(append(argv, "--"), distinct(tests, nameOf)...)
		}
		commands = append(commands, Command{dir, argv})
	}
	return commands
}

// hasAnnotation reports whether d's line, or one of the annotations above it, starts with mark and has word.
func hasAnnotation(file *source.File, d outline.Definition, mark, word string) bool {
	for line := d.Line - 1; line >= 0; line-- {
		text := strings.TrimSpace(file.Lines(line, line))
		isAnnotation := strings.HasPrefix(text, mark)
		if isAnnotation && strings.Contains(text, word) {
			return true
		}
		if !isAnnotation && line < d.Line-1 {
			break
		}
	}
	return false
}
