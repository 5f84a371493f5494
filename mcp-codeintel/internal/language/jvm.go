package language

import (
	"path"
	"path/filepath"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// jvm is Java, Kotlin and Scala.
type jvm struct{ generic }

func (jvm) Traits() Traits {
	return Traits{Family: "jvm", Mentions: []Mention{
		{Extensions: []string{".xml", ".properties", ".yaml", ".yml", ".gradle"}, Pattern: `\bOWNER\.NAME\b`},
	}}
}

func (jvm) TestAt(file *source.File, _ int, around outline.Definition) (string, bool) {
	return outline.Qualify(around.Container, around.Name), hasAnnotation(file, around, "@", "Test")
}

// TestCommands picks tests by their classes, which have the names of their files.
func (jvm) TestCommands(root string, tests []Test) []Command {
	classes := distinct(tests, func(t Test) string { return strings.TrimSuffix(path.Base(t.Path), path.Ext(t.Path)) })
	program := func(wrapper, plain string) string {
		if exists(root, wrapper) {
			return "." + string(filepath.Separator) + wrapper
		}
		return plain
	}
	switch {
	case exists(root, "pom.xml"):
		return []Command{{".", []string{
			program("mvnw", "mvn"), "test", "-Dtest=" + strings.Join(classes, ","), "-Dsurefire.failIfNoSpecifiedTests=false",
		}}}
	case exists(root, "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
		argv := []string{program("gradlew", "gradle"), "test"}
		for _, class := range classes {
			argv = append(argv, "--tests", class)
		}
		return []Command{{".", argv}}
	default:
		return nil
	}
}
