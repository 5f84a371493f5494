package check

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"omx/shared/cmdline"
)

// startOf returns the offset at which a statement's command begins, after any "!".
func startOf(statement *syntax.Stmt) uint {
	start := statement.End().Offset()
	if binary, ok := statement.Cmd.(*syntax.BinaryCmd); ok {
		start = startOf(binary.X)
	} else if statement.Cmd != nil {
		start = statement.Cmd.Pos().Offset()
	}
	for _, redirect := range statement.Redirs {
		start = min(start, redirect.Pos().Offset())
	}
	return start
}

// endOf returns the offset at which a statement's words end: before its ";" or "&",
// and before the body of a here-document.
func endOf(statement *syntax.Stmt) (end uint) {
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = endOf(command.Y)
	case *syntax.FuncDecl:
		end = endOf(command.Body)
	case *syntax.TimeClause:
		end = command.End().Offset()
		if command.Stmt != nil {
			end = endOf(command.Stmt)
		}
	default:
		end = command.End().Offset()
	}
	for _, redirect := range statement.Redirs {
		end = max(end, redirect.Word.End().Offset())
	}
	return end
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

// programOf returns the name of the program that a simple command runs, or "".
func programOf(node syntax.Node) string {
	if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return cmdline.Program(call.Args[0].Lit())
	}
	return ""
}

// isSearch reports whether a statement's status says if something was found.
func isSearch(statement *syntax.Stmt) bool {
	return slices.Contains([]string{"grep", "egrep", "fgrep", "rg"}, programOf(statement.Cmd))
}

func containsSearch(node syntax.Node) bool {
	for inner := range syntax.Preorder(node) {
		if statement, ok := inner.(*syntax.Stmt); ok && isSearch(statement) {
			return true
		}
	}
	return false
}

// isGuard reports whether "a && b" is a short way to write an "if", as in
// "grep -q TODO file && exit 1". A failure of a is then the ordinary case.
func isGuard(statement *syntax.Stmt) bool {
	and, ok := statement.Cmd.(*syntax.BinaryCmd)
	if !ok || and.Op != syntax.AndStmt {
		return false
	}
	last := and.Y
	if block, ok := last.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		last = block.Stmts[len(block.Stmts)-1]
	}
	switch programOf(last.Cmd) {
	case "continue", "break":
		return true
	case "exit", "return":
		words := last.Cmd.(*syntax.CallExpr).Args
		return len(words) > 1 && words[1].Lit() != "0"
	}
	return false
}

// reads reports whether a statement begins by examining a variable, as
// "test $? = 2" does. Printing it does not count.
func reads(statement *syntax.Stmt, variable string) bool {
	for node := range syntax.Preorder(firstCommand(statement)) {
		if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil && expansion.Param.Value == variable {
			name := programOf(firstCommand(statement))
			return name != "echo" && name != "printf"
		}
	}
	return false
}

// firstCommand returns what a statement evaluates first.
func firstCommand(statement *syntax.Stmt) syntax.Node {
	for node := range syntax.Preorder(statement) {
		switch node := node.(type) {
		case *syntax.CallExpr, *syntax.TestClause, *syntax.ArithmCmd, *syntax.DeclClause:
			return node
		case *syntax.CaseClause:
			return node.Word
		case *syntax.FuncDecl:
			return node.Name
		}
	}
	return statement
}
