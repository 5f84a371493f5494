package search

import (
	"path"
	"slices"
	"strings"

	"omx/shared/files"
	"omx/shared/outline"
	"omx/shared/terms"
)

// prior returns how likely a file is to be wanted, from 0 to 1, whatever its content.
func (q *query) prior(c *candidate) float64 {
	weight, askedBy := rolePrior(c.role)
	isSpelledOut := slices.ContainsFunc(c.targets, func(t target) bool { return t.kind == spelledPath && t.strength == 1 })
	if q.asksFor(askedBy...) || (isSpelledOut && !q.isReport) {
		return 1
	}
	if c.role == files.Source && isSuperseded(c.path) && !q.asksFor("legaci", "deprec", "compat") {
		const superseded = 0.7
		return superseded
	}
	return weight
}

// rolePrior returns the weight of a role, and the stems with which a question asks for it.
func rolePrior(role files.Role) (weight float64, askedBy []string) {
	switch role {
	case files.Source:
		return 1, nil
	case files.Test:
		return 0.4, []string{"test", "spec"}
	case files.Fixture:
		return 0.3, []string{"fixtur", "mock", "testdata"}
	case files.Example:
		return 0.5, []string{"exampl", "sampl", "demo"}
	case files.Benchmark:
		return 0.5, []string{"benchmark"}
	case files.Vendored:
		return 0.5, []string{"vendor"}
	case files.Generated:
		return 0.3, []string{"generat"}
	case files.Translation:
		return 0.2, []string{"translat", "i18n"}
	case files.Changelog:
		return 0.3, []string{"changelog", "histori", "releas"}
	case files.Prose:
		return 0.5, []string{"doc", "document", "readm"}
	default:
		return 0.6, nil
	}
}

// isSuperseded reports whether source only declares, or is kept for old callers.
func isSuperseded(file string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		if folder == "legacy" || folder == "deprecated" || folder == "compat" {
			return true
		}
	}
	return strings.HasSuffix(file, ".d.ts") || strings.HasSuffix(file, ".pyi")
}

// isTest reports whether a definition holds tests that sit beside the code, as Rust's do.
func isTest(d outline.Definition) bool {
	return d.Kind == outline.Module && terms.Stem(d.Name) == "test"
}

func fileStem(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// moduleName returns the name by which code knows a file: its own, or its folder's.
func moduleName(file string) string {
	switch stem := fileStem(file); stem {
	case "mod", "index", "__init__":
		return path.Base(path.Dir(file))
	default:
		return stem
	}
}
