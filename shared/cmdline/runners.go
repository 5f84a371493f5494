package cmdline

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Runner is a call whose output may be condensed.
type Runner struct {
	Call
	// Quoted is set if the call stands inside the quoted script of "sh -c".
	Quoted bool
	// ThroughEnv is set if the variables in front of the call would also change a wrapper.
	// Start is then the offset of the first of them.
	ThroughEnv bool
}

// Runners returns the calls of a script that are tests, builds, linters, installs or CI
// logs, end by themselves, and print for the reader. A wrapper before such a call
// changes nothing but what the call prints.
func Runners(script string, project Project) []Runner {
	d := describer{tasks: project.Tasks}
	return d.runners(script, surroundings{Place: Place{Output: Shown}, dir: project.Dir})
}

// Wrap returns script with a prefix, such as "omx-sparkshell -- ", before each of its runners.
func Wrap(script string, runners []Runner, prefix string) string {
	var wrapped strings.Builder
	done := 0
	for _, runner := range runners {
		wrapped.WriteString(script[done:runner.Start] + prefix)
		if runner.ThroughEnv {
			wrapped.WriteString("env ")
		}
		done = runner.Start
	}
	return wrapped.String() + script[done:]
}

func (d *describer) runners(script string, around surroundings) []Runner {
	statements, err := Statements(script)
	// The parser reads CRLF as a line end, which bash does not.
	if err != nil || strings.Contains(script, "\r") || slices.ContainsFunc(statements, changesTheShell) {
		return nil
	}
	calls, functions := callsIn(statements), functionsIn(statements)
	var runners []Runner
	for i, commands := range d.calls(calls, around) {
		call := calls[i]
		switch {
		case call.Output != Shown || call.Background || functions[call.Words[0]]:
		case canCondense(commands):
			if runner, ok := asRunner(call); ok {
				runners = append(runners, runner)
			}
		case around.depth == 0:
			runners = append(runners, d.runnersInQuotes(script, call)...)
		}
	}
	return runners
}

// canCondense reports whether the commands behind one call print nothing but runners' logs.
func canCondense(commands []Command) bool {
	isRunner := func(c Command) bool { return c.Kind.IsRunner() && c.Output == Shown && !c.Verbatim }
	objects := func(c Command) bool {
		prints := c.Kind != Setup && c.Output == Shown
		return c.Endless || c.Background || c.unwrappable || (prints && !isRunner(c))
	}
	return slices.ContainsFunc(commands, isRunner) && !slices.ContainsFunc(commands, objects)
}

// runnersInQuotes looks into the script of "sh -c", if call spells it without any escape.
func (d *describer) runnersInQuotes(script string, call Call) []Runner {
	p, _ := lookUp(call.Words[0])
	u, _, args := p.find(call.Words[1:], false)
	if u.launch == nil || u.launch.form != shellScript || len(call.node.Assigns) > 0 {
		return nil
	}
	scripts := u.launch.targets(p, args).scripts
	if len(scripts) == 0 {
		return nil
	}
	word := call.node.Args[slices.Index(call.Words, scripts[0])]
	start := int(word.Pos().Offset())
	if spelled := script[start:word.End().Offset()]; spelled != "'"+scripts[0]+"'" && spelled != `"`+scripts[0]+`"` {
		return nil
	}
	runners := d.runners(scripts[0], surroundings{Place: call.Place, dir: call.Dir, depth: 1})
	for i := range runners {
		runners[i].Start += start + 1
		runners[i].Quoted = true
	}
	return runners
}

// asRunner decides where the wrapper goes. It reports false if no place is right.
func asRunner(call Call) (Runner, bool) {
	assigns := call.node.Assigns
	if !slices.ContainsFunc(assigns, changesWrapper) {
		return Runner{Call: call}, true
	}
	for i, assign := range assigns {
		if !worksAsArgument(assign, assigns[:i]) {
			return Runner{}, false
		}
	}
	call.Start = int(assigns[0].Pos().Offset())
	return Runner{Call: call, ThroughEnv: true}, true
}

// changesWrapper reports a variable that says where our programs keep their logs, or how they find Codex.
func changesWrapper(assign *syntax.Assign) bool {
	if assign.Name == nil || assign.Naked {
		return false
	}
	name := assign.Name.Value
	if name == "PATH" {
		return !mentionsVariable(assign, name)
	}
	return has("HOME TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_STATE_HOME CODEX_HOME GODEBUG", name)
}

// worksAsArgument reports whether NAME=VALUE means the same as an argument of env. There the
// shell would split an unquoted value, and would not yet know the earlier variables.
func worksAsArgument(assign *syntax.Assign, earlier []*syntax.Assign) bool {
	if assign.Append || assign.Index != nil {
		return false
	}
	if assign.Value == nil {
		return true
	}
	isBareExpansion := func(part syntax.WordPart) bool {
		_, feature := unquote(&syntax.Word{Parts: []syntax.WordPart{part}})
		_, quoted := part.(*syntax.DblQuoted)
		return feature != "" && !quoted
	}
	isUsed := func(other *syntax.Assign) bool { return mentionsVariable(assign, other.Name.Value) }
	hasTilde := strings.Contains(assign.Value.Lit(), "~")
	return !hasTilde && !slices.ContainsFunc(assign.Value.Parts, isBareExpansion) && !slices.ContainsFunc(earlier, isUsed)
}

func mentionsVariable(within syntax.Node, name string) bool {
	return anyNode(within, func(node syntax.Node) bool {
		expansion, ok := node.(*syntax.ParamExp)
		return ok && expansion.Param != nil && expansion.Param.Value == name
	})
}

// changesTheShell reports a statement after which a wrapper would not act as usual: one that
// redirects the rest of the script, defines an alias, or sets a variable that a wrapper reads.
func changesTheShell(statement *syntax.Stmt) bool {
	return anyNode(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.DeclClause:
			return slices.ContainsFunc(node.Args, changesWrapper)
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				return slices.ContainsFunc(node.Assigns, changesWrapper)
			}
			name := node.Args[0].Lit()
			return name == "alias" || (name == "exec" && len(node.Args) == 1)
		}
		return false
	})
}

// functionsIn returns the names of a script's own functions, which no wrapper could start.
func functionsIn(statements []*syntax.Stmt) map[string]bool {
	names := map[string]bool{}
	for node := range syntax.Preorder(&syntax.File{Stmts: statements}) {
		if function, ok := node.(*syntax.FuncDecl); ok && function.Name != nil {
			names[function.Name.Value] = true
		}
	}
	return names
}

func anyNode(root syntax.Node, fits func(syntax.Node) bool) bool {
	for node := range syntax.Preorder(root) {
		if fits(node) {
			return true
		}
	}
	return false
}
