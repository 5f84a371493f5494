// Package fault gives an error a stable code that a calling program can act on.
package fault

import (
	"errors"
	"fmt"
)

// Code classifies an error. A product may declare more codes of its own.
type Code string

// The codes that all products share.
const (
	InvalidInput Code = "invalid_input"
	NotFound     Code = "not_found"
	NotAllowed   Code = "not_allowed"
	TooLarge     Code = "too_large"
	Damaged      Code = "damaged_file"
	Busy         Code = "busy"
	Failed       Code = "operation_failed"
)

type coded struct {
	code Code
	err  error
}

func (e *coded) Error() string { return e.err.Error() }
func (e *coded) Unwrap() error { return e.err }

// New formats an error as fmt.Errorf does, and attaches code to it.
func New(code Code, format string, args ...any) error {
	return &coded{code, fmt.Errorf(format, args...)}
}

// CodeOf returns the outermost code in err's chain, or Failed if there is none.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*coded](err); ok {
		return e.code
	}
	return Failed
}
