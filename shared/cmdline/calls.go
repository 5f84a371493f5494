package cmdline

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Output says where the text that a command prints goes.
type Output string

// The places where output goes.
const (
	Shown      Output = "shown"      // where the script's own output goes
	Piped      Output = "piped"      // into another command
	Redirected Output = "redirected" // stdout or stderr goes to a file, or is dropped
	Captured   Output = "captured"   // into a substitution, or wherever a function's caller sends it
)

// Place is what a script does around a command.
type Place struct {
	Output     Output
	Background bool
	Looped     bool // in a while or until loop, which may never end

	fed bool // its input is a pipe, a file or a here-document
}

// within returns the place of a command whose script is itself run in the place outer.
func (p Place) within(outer Place) Place {
	if p.Output == Shown {
		p.Output = outer.Output
	}
	p.Background = p.Background || outer.Background
	p.Looped = p.Looped || outer.Looped
	p.fed = p.fed || outer.fed
	return p
}

// Call is one simple command as a script spells it.
type Call struct {
	Place
	Words []string // as Words returns them
	Start int      // the offset of the first word in the script
	Dir   string   // where it runs, as far as the script says; only Runners sets this

	node *syntax.CallExpr
}

// Calls returns every simple command of a script in order, including those in pipes,
// loops, functions and substitutions. With a syntax error it also returns the commands
// before the error.
func Calls(script string) ([]Call, error) {
	statements, err := Statements(script)
	return callsIn(statements), err
}

func callsIn(statements []*syntax.Stmt) []Call {
	var calls []Call
	for _, statement := range statements {
		calls = appendCalls(calls, statement, Place{Output: Shown})
	}
	return calls
}

// appendCalls appends the calls in node, which stands in the given place.
func appendCalls(calls []Call, node syntax.Node, place Place) []Call {
	var writer, reader syntax.Node // the sides of a pipe
	switch node := node.(type) {
	case *syntax.Stmt:
		place.Background = place.Background || node.Background
		for _, redirect := range node.Redirs {
			switch {
			case isInput(redirect):
				place.fed = true
			case !mergesErrors(redirect):
				place.Output = Redirected
			}
		}
	case *syntax.BinaryCmd:
		if isPipe(node) {
			writer, reader = node.X, node.Y
		}
	case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.FuncDecl, *syntax.CoprocClause:
		place.Output = Captured
	case *syntax.WhileClause:
		place.Looped = true
	case *syntax.CallExpr:
		if len(node.Args) > 0 {
			calls = append(calls, Call{Place: place, Words: Words(node), Start: int(node.Args[0].Pos().Offset()), node: node})
		}
	}
	syntax.Walk(node, func(child syntax.Node) bool {
		switch child {
		case node, nil:
			return true
		case writer:
			calls = appendCalls(calls, child, Place{Output: Piped}.within(place))
		case reader:
			calls = appendCalls(calls, child, Place{Output: Shown, fed: true}.within(place))
		default:
			calls = appendCalls(calls, child, place)
		}
		return false
	})
	return calls
}

func isInput(redirect *syntax.Redirect) bool {
	return slices.Contains([]syntax.RedirOperator{syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}, redirect.Op)
}

// mergesErrors reports 2>&1.
func mergesErrors(redirect *syntax.Redirect) bool {
	return redirect.Op == syntax.DplOut && redirect.N != nil && redirect.N.Value == "2" && redirect.Word.Lit() == "1"
}

// IsLiteral reports whether the shell expands nothing in the call's words.
func (c Call) IsLiteral() bool {
	return !slices.ContainsFunc(c.node.Args, func(word *syntax.Word) bool {
		_, feature := unquote(word)
		return feature != ""
	})
}
