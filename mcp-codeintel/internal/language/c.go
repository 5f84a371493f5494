package language

import (
	"path/filepath"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/outline"
)

// cFamily is C and C++.
type cFamily struct{ generic }

func (cFamily) Traits() Traits { return Traits{Family: "c"} }

func (cFamily) CanMean(file *source.File, offset int, s Symbol) bool {
	switch {
	case file.IsPreprocessorWord(offset):
		return false
	case s.IsLocal():
		return s.Sees(file, offset) || isInMacroOf(file, offset, s)
	case !s.IsMember() && !isHeader(s.File.Path) && strings.HasPrefix(s.Signature, "static "):
		return file.Path == s.File.Path
	default:
		return true
	}
}

// isInMacroOf reports whether offset is in a macro that the function of the local s names.
// Such a macro can use the function's variables.
func isInMacroOf(file *source.File, offset int, s Symbol) bool {
	macro, ok := symbols.Of(file).Around(file, offset, func(d outline.Definition) bool { return strings.HasPrefix(d.Signature, "#") })
	return ok && strings.Contains(s.File.Lines(s.Parent.Line-1, s.Parent.EndLine-1), macro.Name)
}

func (cFamily) Repeats(s, other index.Symbol) bool {
	isPrototype := isHeader(s.Path) && !isHeader(other.Path)
	return isPrototype || (s.Signature == other.Signature && isLaterClause(s, other))
}

func isHeader(path string) bool { return strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".h") }
