package navigate

import (
	"context"

	"omx/mcp-codeintel/internal/infer"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
)

// resolver says what a word means: a language server does, or else inference.
type resolver interface {
	resolve(ctx context.Context, use Target) resolution
}

// resolution is the definitions of a word. If it has none, the flags say why.
type resolution struct {
	definitions []language.Symbol
	isForeign   bool // it is defined in something that we do not read
	isUntyped   bool // the code gives no type, so no server could say
}

type serverResolver struct {
	project *infer.Project
	server  *lsp.Server
}

// resolve goes on from a definition that is only an import or an export. One that
// leads nowhere is given as its own definition, and shows nothing.
func (s serverResolver) resolve(ctx context.Context, use Target) (r resolution) {
	seen := map[spot]bool{use.spot(): true}
	for pending := []Target{use}; len(pending) > 0; pending = pending[1:] {
		locations, _ := s.server.Definitions(ctx, pending[0].File, pending[0].Offset) // it does not know a file that it cannot load
		for _, l := range locations {
			file, err := s.project.Read(l.Path)
			if err != nil {
				r.isForeign = true
				continue
			}
			symbol := s.project.SymbolAt(file, file.Offset(l.Position))
			isPassedOn := symbol.Kind == "" && symbol.Name == use.Word && s.project.IsInImport(file, symbol.Offset)
			if !isPassedOn {
				r.definitions = append(r.definitions, symbol)
			} else if !seen[spotOf(symbol)] {
				seen[spotOf(symbol)], pending = true, append(pending, Target{file, symbol.Offset, use.Word})
			}
		}
	}
	return r
}

type inferredResolver struct{ project *infer.Project }

func (i inferredResolver) resolve(_ context.Context, use Target) resolution {
	v := i.project.Resolve(use.File, use.Offset)
	if v.Kind == infer.Defined {
		return resolution{definitions: []language.Symbol{v.Symbol}}
	}
	return resolution{isForeign: v.Kind == infer.Foreign || v.Kind == infer.Module, isUntyped: v.Kind == infer.Untyped}
}
