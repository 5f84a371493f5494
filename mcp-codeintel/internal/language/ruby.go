package language

import (
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

type ruby struct{ generic }

func (ruby) Traits() Traits {
	return Traits{
		Family: "ruby", Inheritance: Overrides, Calls: AnyUse, HasReliableGrammar: true,
		Mentions: []Mention{{Extensions: []string{".erb", ".haml", ".slim"}, Pattern: `(?:<%[^%]*|\.)\bNAME\b`}},
	}
}

func (ruby) Repeats(s, other index.Symbol) bool { return isLaterClause(s, other) }

func (ruby) IsCalledImplicitly(s Symbol) bool { return s.Name == "initialize" || s.Name == "to_s" }

// TestAt takes a file for one test, since most are blocks without a name of their own.
func (ruby) TestAt(file *source.File, _ int, _ outline.Definition) (string, bool) {
	return "", strings.HasSuffix(file.Path, "_spec.rb") || strings.HasSuffix(file.Path, "_test.rb")
}

func (ruby) TestCommands(root string, tests []Test) (commands []Command) {
	for dir, tests := range byProject(root, tests, "Gemfile") {
		paths := distinct(tests, pathOf)
		isSpec := func(path string) bool { return strings.HasSuffix(path, "_spec.rb") }
		if specs := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isSpec(path) }); len(specs) > 0 {
			commands = append(commands, Command{dir, append([]string{"bundle", "exec", "rspec"}, specs...)})
		}
		for _, path := range slices.DeleteFunc(paths, isSpec) {
			commands = append(commands, Command{dir, []string{"ruby", "-Ilib", "-Itest", path}})
		}
	}
	return commands
}
