package check

import (
	"cmp"
	_ "embed" // for strict.sh
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"omx/shared/cmdline"
	"omx/shared/proc"
)

//go:embed strict.sh
var functions string

// How long a pipe's writer may go on after its reader has ended. A test, a build or a
// linter is waited for, since its verdict comes last.
const (
	drainSeconds       = 5
	drainSecondsOfTest = 24 * 60 * 60
)

// What goes around the two sides of a pipe. Each reports its status on descriptor 8,
// while 9 carries the reader's output past _omx_pipe_status.
const (
	beforeWriter = `{ { { set +e; ( `
	afterWriter  = ` )%s 8>&- 9>&-; echo "writer $?" >&8; } `
	beforeReader = `{ set +e; ( `
	afterReader  = ` ) >&9 8>&- 9>&-; _omx_drain $? %d >&8; }; } 8>&1 | _omx_pipe_status; } 9>&1`
)

// strict returns a script that does the same, but ends with a failure at the first
// command or pipe stage that fails. "set -e -o pipefail" would not do: it passes
// over "a && b" and "! a", fails a writer that head cut off, and dash lacks it.
func strict(script string) (string, error) {
	if runtime.GOOS == "windows" {
		return "$ErrorActionPreference = 'Stop'; $PSNativeCommandUseErrorActionPreference = $true; " + script, nil
	}
	// A carriage return would become a part of each line's last word.
	script = strings.ReplaceAll(script, "\r\n", "\n")
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return "", fmt.Errorf("the check is not valid shell syntax: %w", err)
	}
	r := rewriter{script: script}
	r.list(file.Stmts, place{leave: "exit"})
	if len(r.edits) == 0 {
		return script, nil
	}
	return prelude() + r.apply(), nil
}

// prelude returns strict.sh as one line.
func prelude() string {
	var line strings.Builder
	for text := range strings.Lines(functions) {
		if text := strings.TrimSpace(text); text != "" && !strings.HasPrefix(text, "#") {
			line.WriteString(text + " ")
		}
	}
	return line.String()
}

// rewriter collects edits to a script. None adds a line, so here-documents stay whole.
type rewriter struct {
	script string
	edits  []edit
}

type edit struct {
	from, to uint
	text     string
}

// place says what a failure means where a statement stands.
type place struct {
	// leave is the command that gives up: "exit", or "return" in a function. It is
	// empty where the script itself handles a failure.
	leave string
	// question is set where success may be the bad answer, as in "if tests | grep FAIL".
	question bool
}

var (
	handled  = place{}
	question = place{question: true}
)

func (r *rewriter) insert(at uint, text string) { r.edits = append(r.edits, edit{at, at, text}) }

func (r *rewriter) replace(node syntax.Node, text string) {
	r.edits = append(r.edits, edit{node.Pos().Offset(), node.End().Offset(), text})
}

func (r *rewriter) source(node syntax.Node) string {
	return r.script[node.Pos().Offset():node.End().Offset()]
}

// apply makes the edits. Those at one offset keep the order in which they were added.
func (r *rewriter) apply() string {
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	var done uint
	for _, e := range r.edits {
		out.WriteString(r.script[done:e.from] + e.text)
		done = e.to
	}
	return out.String() + r.script[done:]
}

// list makes a list of statements stop at the first failure. The last statement
// needs no edit, since its status is the list's.
func (r *rewriter) list(statements []*syntax.Stmt, at place) {
	for i, statement := range statements {
		switch {
		case i == len(statements)-1:
			r.statement(statement, at)
		case reads(statements[i+1], "PIPESTATUS"):
		case reads(statements[i+1], "?"):
			r.statement(statement, handled)
		default:
			r.required(statement, at)
		}
	}
}

// loopBody is list for statements whose last status the next round would hide.
func (r *rewriter) loopBody(statements []*syntax.Stmt, at place) {
	if len(statements) == 0 {
		return
	}
	r.list(statements, at)
	r.stopOnFailure(statements[len(statements)-1], at)
}

func (r *rewriter) required(statement *syntax.Stmt, at place) {
	r.statement(statement, at)
	r.stopOnFailure(statement, at)
}

func (r *rewriter) stopOnFailure(statement *syntax.Stmt, at place) {
	if at.leave != "" && !statement.Background && !isGuard(statement) {
		r.insert(endOf(statement), "; _omx_status || "+at.leave)
	}
}

func (r *rewriter) statement(statement *syntax.Stmt, at place) {
	if statement.Negated {
		at = question
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		r.call(command, at)
	case *syntax.BinaryCmd:
		r.binary(command, at, isGuard(statement))
	case *syntax.Block:
		r.list(command.Stmts, at)
	case *syntax.Subshell:
		r.list(command.Stmts, place{leave: "exit", question: at.question})
	case *syntax.FuncDecl:
		r.statement(command.Body, place{leave: "return"})
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			r.list(branch.Cond, question)
			r.list(branch.Then, at)
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			r.list(item.Stmts, at)
		}
	case *syntax.ForClause:
		r.loopBody(command.Do, at)
	case *syntax.WhileClause:
		r.loopBody(command.Do, at)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			r.statement(command.Stmt, at)
		}
	}
	if statement.Background {
		r.insert(statement.Semicolon.Offset()+1, ` _omx_jobs="$_omx_jobs $!";`)
	}
}

func (r *rewriter) binary(command *syntax.BinaryCmd, at place, guard bool) {
	switch {
	case isPipe(command):
		if !at.question || !isSearch(command.Y) {
			r.pipe(command)
		}
	case guard:
		r.statement(command.X, question)
		r.statement(command.Y, at)
	case command.Op == syntax.OrStmt:
		r.statement(command.X, place{question: at.question})
		r.statement(command.Y, at)
	default:
		r.statement(command.X, at)
		r.statement(command.Y, at)
	}
}

func (r *rewriter) pipe(command *syntax.BinaryCmd) {
	stage := place{leave: "exit"}
	mergeErrors := ""
	if command.Op == syntax.PipeAll {
		mergeErrors = " 2>&1"
		operator := command.OpPos.Offset()
		r.edits = append(r.edits, edit{operator + 1, operator + 2, ""}) // bash 3.2 and dash have no "|&"
	}
	r.insert(startOf(command.X), beforeWriter)
	r.statement(command.X, stage)
	r.insert(endOf(command.X), fmt.Sprintf(afterWriter, mergeErrors))
	r.insert(startOf(command.Y), beforeReader)
	r.statement(command.Y, stage)
	r.insert(endOf(command.Y), fmt.Sprintf(afterReader, r.drainSeconds(command.X)))
}

func (r *rewriter) drainSeconds(writer *syntax.Stmt) int {
	main := cmdline.Main(cmdline.DescribeScript(r.script[startOf(writer):endOf(writer)]))
	if main.Kind.IsCheck() && !main.Endless {
		return drainSecondsOfTest
	}
	return drainSeconds
}

// call reaches into "sh -c SCRIPT" and "NAME=$(SCRIPT)", and replaces a bare "wait".
func (r *rewriter) call(call *syntax.CallExpr, at place) {
	if len(call.Args) == 1 && call.Args[0].Lit() == "wait" {
		r.replace(call.Args[0], "_omx_wait")
	}
	if word := scriptArgument(call); word != nil {
		if words, err := cmdline.Simple(": " + r.source(word)); err == nil && len(words) == 2 {
			if inner, err := strict(words[1]); err == nil && inner != words[1] {
				r.replace(word, proc.Quote(inner))
			}
		}
	}
	if len(call.Args) > 0 || at.leave == "" {
		return
	}
	syntax.Walk(call, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		// In "n=$(grep x file | wc -l)" finding nothing is an answer.
		if ok && !substitution.Backquotes && !containsSearch(substitution) {
			r.list(substitution.Stmts, place{leave: "exit"})
		}
		return !ok
	})
}

// scriptArgument returns the word after the -c of a shell, or nil.
func scriptArgument(call *syntax.CallExpr) *syntax.Word {
	inShell := false
	for i, word := range call.Args {
		text := word.Lit()
		isOption := strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--")
		if inShell && isOption && strings.HasSuffix(text, "c") && i+1 < len(call.Args) {
			return call.Args[i+1]
		}
		inShell = slices.Contains([]string{"sh", "bash", "dash"}, cmdline.Program(text)) || (inShell && isOption)
	}
	return nil
}
