// Package cmdline says what a bash command line runs, without running or expanding
// anything. It parses the line, looks behind launchers such as env and npx, and finds
// each program's traits in one table.
package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"omx/shared/fault"
)

// MaxScript is the size in bytes of the longest script that is parsed. It is
// also the longest argument that Linux passes to a shell.
const MaxScript = 128 << 10

// maxBrackets keeps the parser, which recurses, from growing a huge stack.
const maxBrackets = 1000

// Feature is a part of the shell language that makes a command more than a list
// of words. Its text fits into a sentence.
type Feature string

// The features that Simple refuses.
const (
	Pipe         Feature = "a pipe"
	List         Feature = "more than one command"
	Background   Feature = "a background job (&)"
	Redirection  Feature = "a redirection"
	Substitution Feature = "a substitution"
	Variable     Feature = "a variable"
	Assignment   Feature = "a variable assignment"
	Glob         Feature = "an unquoted glob"
	Braces       Feature = "an unquoted brace list"
	Tilde        Feature = "an unquoted ~"
	DollarQuote  Feature = "$'...' quoting"
	Compound     Feature = "a shell keyword or group"
)

// NotSimpleError reports a valid script that is not one command of literal words.
type NotSimpleError struct{ Feature Feature }

func (e *NotSimpleError) Error() string { return "the command has " + string(e.Feature) }

// Simple returns the words, without their quoting, of a script that is exactly
// one command of literal words. Quoted operators are ordinary text, as in
// rg 'a|b'. For any other valid script the error is a *NotSimpleError.
func Simple(script string) ([]string, error) {
	statements, err := Statements(script)
	if err != nil {
		return nil, err
	}
	if len(statements) == 0 {
		return nil, fault.New(fault.InvalidInput, "the command is empty")
	}
	if len(statements) > 1 {
		return nil, &NotSimpleError{List}
	}
	call, feature := plainCall(statements[0])
	if feature != "" {
		return nil, &NotSimpleError{feature}
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i], feature = unquote(word)
		if feature != "" {
			return nil, &NotSimpleError{feature}
		}
	}
	return words, nil
}

// Words returns the words of a call without their quoting. A glob stays as written, and
// Unknown stands for each part of a word that is known only at run time.
func Words(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i], _ = unquote(word)
	}
	return words
}

// Statements parses a script. With a syntax error it also returns the statements before
// the error, which a shell would run.
func Statements(script string) ([]*syntax.Stmt, error) {
	if len(script) > MaxScript {
		return nil, fault.New(fault.TooLarge, "the script has %d bytes; the limit is %d", len(script), MaxScript)
	}
	if strings.ContainsRune(script, 0) {
		return nil, fault.New(fault.InvalidInput, "the script has a NUL byte")
	}
	if bracketDepth(script) > maxBrackets {
		return nil, fault.New(fault.TooLarge, "the script has brackets nested more than %d deep", maxBrackets)
	}
	var statements []*syntax.Stmt
	var failure error
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(script)) {
		if err != nil {
			failure = fault.New(fault.InvalidInput, "not valid shell syntax: %w", err)
			continue
		}
		statements = append(statements, statement)
	}
	return statements, failure
}

// bracketDepth returns how many brackets are open at most, whether quoted or not.
func bracketDepth(script string) int {
	depth, deepest := 0, 0
	for _, r := range script {
		switch r {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(0, depth-1)
		}
	}
	return deepest
}

// plainCall returns the call that is all of statement, or else what more it has.
func plainCall(statement *syntax.Stmt) (*syntax.CallExpr, Feature) {
	switch {
	case len(statement.Redirs) > 0:
		return nil, Redirection
	case statement.Background:
		return nil, Background
	case statement.Negated:
		return nil, Compound
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if len(command.Assigns) > 0 {
			return nil, Assignment
		}
		return command, ""
	case *syntax.BinaryCmd:
		if isPipe(command) {
			return nil, Pipe
		}
		return nil, List
	}
	return nil, Compound
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}
