// Package edit applies replacements to source files: to all of them or to none,
// and only where the caller could write.
package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"omx/mcp-codeintel/internal/source"
)

// Replacement puts Text in the place of the bytes from Start to End.
type Replacement struct {
	Start, End int
	Text       string
}

// Change is the new text of one file.
type Change struct {
	File  *source.File
	Count int // of replacements
	text  []byte
}

// NewChange works out a file's new text. New lines end as the file's first does.
func NewChange(file *source.File, replacements []Replacement) (Change, error) {
	slices.SortStableFunc(replacements, func(a, b Replacement) int { return cmp.Compare(a.Start, b.Start) })
	replacements = slices.Compact(replacements)
	firstLine, _, _ := bytes.Cut(file.Text, []byte("\n"))
	isCRLF := bytes.HasSuffix(firstLine, []byte("\r"))
	change := Change{File: file, Count: len(replacements)}
	done := 0
	for _, r := range replacements {
		if r.Start < done || r.End < r.Start || r.End > len(file.Text) {
			return Change{}, fmt.Errorf("the edits for %s overlap or lie outside it; nothing was changed", file.Path)
		}
		if isCRLF {
			r.Text = strings.ReplaceAll(strings.ReplaceAll(r.Text, "\r\n", "\n"), "\n", "\r\n")
		}
		change.text = append(append(change.text, file.Text[done:r.Start]...), r.Text...)
		done = r.End
	}
	change.text = append(change.text, file.Text[done:]...)
	return change, nil
}

// Diff returns the change as a unified diff of the file called name.
func (c Change) Diff(name string) string {
	const contextLines = 1
	before, after := string(c.File.Text), string(c.text)
	diff, _ := udiff.ToUnified("a/"+name, "b/"+name, before, udiff.Lines(before, after), contextLines) // its own edits are consistent
	return strings.ToValidUTF8(strings.ReplaceAll(diff, "\r\n", "\n"), "\uFFFD")
}
