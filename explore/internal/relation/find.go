package relation

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"omx/explore/internal/search"
	"omx/shared/files"
)

// maxShown is how many uses get a hit. The answer has room for no more.
const maxShown = 30

// Result is the answer to a Question.
type Result struct {
	Question
	// Ranking is that of the symbol alone, or of the whole question if it has none.
	Ranking search.Result
	// Definitions are the hits of the ranking that define the symbol.
	Definitions []search.Hit
	// Uses are the first callers or tests, each with the line of the use as its focus.
	Uses  []search.Hit
	Total int // of the uses
	// Indirect says that the tests reach the symbol only through its callers.
	Indirect bool
	// CodeIntel is the program that found the uses. It is empty if names were compared as text.
	CodeIntel string
	Commands  []string // that run the tests
}

// Find answers a question. found is false if its symbol is no name in the code, and so an ordinary word.
// codeIntel is the path of omx-mcp-codeintel, or empty.
func Find(ctx context.Context, tree files.Tree, q Question, codeIntel string) (r Result, found bool, err error) {
	r.Question = q
	having := tree // a flow leads on into files that do not have the name
	if q.Kind != Flow {
		having, err = search.Having(ctx, tree, q.name())
		if err != nil {
			return Result{}, false, err
		}
	}
	r.Ranking, err = search.Run(ctx, having, q.Symbol)
	if err != nil {
		return Result{}, false, err
	}
	r.Definitions = definitions(r.Ranking.Hits, q)
	// A function from a library has uses but no definition. So has many a word.
	isPlainWord := q.Symbol == strings.ToLower(q.Symbol) && !strings.ContainsAny(q.Symbol, "_.:#")
	if r.Definitions == nil && (isPlainWord || q.Kind == Flow) {
		return Result{}, false, nil
	}
	if q.Kind == Flow && !r.Definitions[0].IsFunction() {
		return Result{}, false, nil
	}
	uses, err := r.uses(ctx, tree, having, codeIntel)
	if err != nil {
		return Result{}, false, err
	}
	if q.Kind != Tests {
		slices.SortStableFunc(uses, func(a, b search.Use) int { return cmp.Compare(standing(a), standing(b)) })
	}
	r.Total = max(r.Total, len(uses))
	r.Uses, err = search.HitsAt(ctx, tree, uses[:min(len(uses), maxShown)])
	return r, r.Definitions != nil || r.Total > 0, err
}

// definitions returns the hits that have the symbol's name: those of the named type, if there are any.
func definitions(hits []search.Hit, q Question) []search.Hit {
	qualified := strings.NewReplacer("::", ".", "#", ".").Replace(q.Symbol)
	for _, name := range []string{qualified, q.name()} {
		named := slices.DeleteFunc(slices.Clone(hits), func(h search.Hit) bool { return !strings.HasSuffix("."+h.Name, "."+name) })
		if len(named) > 0 {
			return named
		}
	}
	return nil
}

// standing puts the uses in the product's code before those in tests and examples.
func standing(use search.Use) int {
	if use.InTest || files.RoleOf(use.Path) != files.Source {
		return 1
	}
	return 0
}

// uses finds the callers or the tests. having is the part of the tree that has the name.
func (r *Result) uses(ctx context.Context, tree, having files.Tree, codeIntel string) ([]search.Use, error) {
	// Code intelligence lists calls, which would leave out most uses of a type or a constant.
	if codeIntel != "" && r.Definitions != nil && r.Definitions[0].IsFunction() {
		if uses := r.askCodeIntel(ctx, tree, codeIntel); len(uses) > 0 {
			r.CodeIntel = codeIntel
			return uses, nil
		}
	}
	uses, err := search.Uses(ctx, having, r.name())
	if err != nil || r.Kind != Tests {
		return uses, err
	}
	if tests := inTests(uses); len(tests) > 0 {
		return tests, nil
	}
	const mostCallers = 8
	var callers []string
	for _, use := range uses {
		if use.In != "" && len(callers) < mostCallers && !slices.Contains(callers, use.In) {
			callers = append(callers, use.In)
		}
	}
	r.Indirect = true
	uses, err = search.Uses(ctx, tree, callers...)
	return inTests(uses), err
}

func inTests(uses []search.Use) []search.Use {
	return slices.DeleteFunc(slices.Clone(uses), func(use search.Use) bool { return !use.InTest })
}
