// Package erase removes a secret from text, from JSON and from all files of a folder.
package erase

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/fault"
)

// Mark stands where a secret was.
const Mark = "[PURGED]"

const minLength = 4

// formatWords are those that the files are built from. To erase one would wreck them.
const formatWords = Mark + ` "notes" "category" "content" "timestamp" "directives" "priority" "context" "normal" "high"
"documents" "orphans" "runs" "root" "seen" "stamp" "vanished" "branch" "commit" "after" "last" "entries" "kind" "name" "value" "text" "fact" "working" "manual" "passage" true false null
## PRIORITY ## WORKING MEMORY ## MANUAL`

// Secret is a text to erase.
type Secret struct {
	spellings []string // the longest first
}

// NewSecret checks a text. variants are other ways in which files may spell it.
func NewSecret(text string, variants ...string) (Secret, error) {
	if utf8.RuneCountInString(text) < minLength || strings.Contains(formatWords, text) {
		return Secret{}, fault.New(fault.InvalidInput,
			"that text would match too much; give the whole secret, with at least %d characters", minLength)
	}
	lf := strings.ReplaceAll(text, "\r\n", "\n")
	var spellings []string
	for _, spelling := range append(variants, text, lf) {
		spellings = append(spellings, spelling, strings.ReplaceAll(spelling, "\n", "\r\n"))
	}
	for _, spelling := range spellings {
		once := escaped(spelling)
		spellings = append(spellings, once, escaped(once)) // logs hold JSON inside JSON
	}
	slices.Sort(spellings)
	spellings = slices.Compact(spellings)
	slices.SortStableFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	return Secret{spellings}, nil
}

func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 becomes U+FFFD
	return quoted
}

func escaped(text string) string {
	quoted := quote(text)
	return string(quoted[1 : len(quoted)-1])
}

// Text returns text with Mark in place of the secret.
func (s Secret) Text(text string) string {
	for _, spelling := range s.spellings {
		text = strings.ReplaceAll(text, spelling, Mark)
	}
	return text
}

// JSON returns a document with Mark in place of the secret in each key, string and
// number, however it is escaped. All other bytes stay.
func (s Secret) JSON(document []byte) ([]byte, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowInvalidUTF8(true))
	var result []byte
	copied := 0
	for started := false; !started || decoder.StackDepth() > 0; started = true {
		if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return nil, err
			}
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		text := []byte(value)
		if value.Kind() == '"' {
			text, _ = jsontext.AppendUnquote(nil, value) // a lone surrogate becomes U+FFFD
		}
		if clean := s.Text(string(text)); clean != string(text) {
			end := int(decoder.InputOffset())
			result = append(append(result, document[copied:end-len(value)]...), quote(clean)...)
			copied = end
		}
	}
	return append(result, document[copied:]...), nil
}

// InJSON reports whether a valid document holds the secret.
func (s Secret) InJSON(document []byte) bool {
	clean, err := s.JSON(document)
	return err == nil && !bytes.Equal(clean, document)
}
