package files

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"omx/shared/outline"
)

// Role is the part that a file plays in its project.
type Role string

// The roles.
const (
	Source      Role = "source"
	Test        Role = "test"
	Fixture     Role = "fixture" // what tests read: samples, snapshots and mocks
	Example     Role = "example"
	Benchmark   Role = "benchmark"
	Vendored    Role = "vendored" // other people's code
	Generated   Role = "generated"
	Translation Role = "translation"
	Changelog   Role = "changelog"
	Prose       Role = "prose"
	Data        Role = "data" // any other file that is not code: settings, markup, tables
)

// roleRule gives a role to the files that match any of its lists. All are in lower case.
type roleRule struct {
	role       Role
	folders    []string
	names      []string // without the extension
	endings    []string // of the name without the extension
	extensions []string
	notCode    bool // the rule passes over source code
}

// roleRules is the one table of roles. The first rule that matches decides. It is never changed.
var roleRules = []roleRule{
	{role: Vendored, folders: []string{
		"vendor", "_vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "site-packages", packagesFolder,
	}},
	{role: Fixture, endings: []string{"_mock"}, extensions: []string{".snap", ".golden"}, folders: []string{
		"testdata", "test_data", "fixtures", "__fixtures__", "__snapshots__", "__mocks__", "mocks",
	}},
	{
		role: Generated, folders: []string{"generated", "__generated__"}, extensions: []string{".lock", ".sum", ".map"},
		endings: []string{".min", ".pb", "_pb2", ".generated", "_generated", "-lock"},
	},
	{
		role: Test, folders: []string{"test", "tests", "__tests__", "spec", "specs", "e2e", "unittests", "regress"},
		names:   []string{"tests", "conftest"},
		endings: []string{"_test", "_tests", ".test", ".test-d", ".spec", "_spec", "_unittest"},
	},
	{role: Benchmark, folders: []string{"bench", "benches", "benchmark", "benchmarks"}, endings: []string{"_bench", ".bench"}},
	{role: Example, folders: []string{"example", "examples", "_examples", "sample", "samples", "demo", "demos"}},
	{
		role: Translation, notCode: true, folders: []string{"locale", "locales", "i18n", "l10n", "translations"},
		extensions: []string{".po", ".pot", ".xlf", ".xliff", ".arb", ".strings"},
	},
	{
		role: Changelog, notCode: true, names: []string{"changelog", "changes", "history", "news", "releases", "whats-new", "whatsnew"},
		folders: []string{"changelog", "changelog.d", "changes", ".changeset", "news", "releases", "release-notes", "whatsnew"},
	},
	{
		role: Prose, notCode: true, names: []string{"readme", "license", "copying", "authors"},
		extensions: []string{".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".org", ".tex"},
	},
}

// RoleOf judges a file by its path from the project's root, with slashes.
// IsGenerated finds the generated files that only their content gives away.
func RoleOf(file string) Role {
	extension := strings.ToLower(path.Ext(file))
	name := normalizeTestName(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	// Below src/main the folders are a JVM package's name, such as com/example/demo.
	dir, _, _ := strings.Cut("/"+strings.ToLower(path.Dir(file)), "/src/main/")
	folders := strings.Split(dir, "/")
	isCode := IsCode(file)
	for _, rule := range roleRules {
		if rule.notCode && isCode {
			continue
		}
		if rule.matches(folders, name, extension) {
			return rule.role
		}
	}
	switch {
	case slices.Contains(folders, "dist") && isBundlerOutput(file):
		return Generated
	case isCode:
		return Source
	default:
		return Data
	}
}

func (r roleRule) matches(folders []string, name, extension string) bool {
	return slices.Contains(r.names, name) || slices.Contains(r.extensions, extension) ||
		slices.ContainsFunc(r.endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) ||
		slices.ContainsFunc(r.folders, func(folder string) bool { return slices.Contains(folders, folder) })
}

// normalizeTestName lowers a name, and gives test_x and XTest the ending of x_test.
func normalizeTestName(name string) string {
	if strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests") {
		name += "_test"
	}
	return strings.ToLower(name)
}

func isBundlerOutput(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".css"}, path.Ext(file)) || strings.HasSuffix(file, ".d.ts")
}

// IsCode reports whether a file's name is that of a program's source, in any role.
func IsCode(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".clj", ".dart", ".elm", ".erl", ".fs", ".groovy", ".hs", ".jl", ".m", ".ml", ".mm", ".nim", ".pl", ".pm",
		".proto", ".pyx", ".r", ".sql", ".svelte", ".tf", ".vue", ".zig":
		return true
	}
	return outline.Language(file) != ""
}

// IsGenerated reports whether a file says that it was generated, or is minified.
func IsGenerated(content []byte) bool {
	const headSize, longestAverageLine = 600, 400
	head := content[:min(len(content), headSize)]
	for _, mark := range []string{"DO NOT EDIT", "@generated", "<auto-generated"} {
		if bytes.Contains(head, []byte(mark)) {
			return true
		}
	}
	return len(content) > longestAverageLine*(bytes.Count(content, []byte("\n"))+10)
}
