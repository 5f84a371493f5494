// Package shell reads bash command lines without running or expanding anything.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"omx/shared/fault"
)

// MaxScript is the size in bytes of the longest script that is parsed. It is
// also the longest argument that Linux passes to a shell.
const MaxScript = 128 << 10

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
	statements, err := parse(script)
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
		if words[i], feature = unquote(word); feature != "" {
			return nil, &NotSimpleError{feature}
		}
	}
	return words, nil
}

// Commands returns the words of every command in a script, in order, including
// those in pipes, loops, functions and substitutions. Assignments and
// redirections are left out, a glob stays as written, and Unknown stands for
// each part of a word that is known only at run time.
//
// With a syntax error it also returns the commands before it, which a shell would run.
func Commands(script string) ([][]string, error) {
	statements, err := parse(script)
	var commands [][]string
	for _, statement := range statements {
		for node := range syntax.Preorder(statement) {
			call, ok := node.(*syntax.CallExpr)
			if !ok || len(call.Args) == 0 {
				continue
			}
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				words[i], _ = unquote(word)
			}
			commands = append(commands, words)
		}
	}
	return commands, err
}

func parse(script string) ([]*syntax.Stmt, error) {
	if len(script) > MaxScript {
		return nil, fault.New(fault.TooLarge, "the script has %d bytes; the limit is %d", len(script), MaxScript)
	}
	if strings.ContainsRune(script, 0) {
		return nil, fault.New(fault.InvalidInput, "the script has a NUL byte")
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
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			return nil, Pipe
		}
		return nil, List
	}
	return nil, Compound
}
