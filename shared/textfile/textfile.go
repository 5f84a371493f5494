// Package textfile turns the bytes of a file, as people really save it, into
// UTF-8 text. A byte order mark is dropped, and UTF-16 that starts with one is
// converted. All other bytes pass unchanged, line ends included.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark of UTF-8, for editors that write a file back with it.
const BOM = "\ufeff"

// Decode returns a copy of data as text.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // never fails: broken UTF-16 becomes U+FFFD
	return text
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
