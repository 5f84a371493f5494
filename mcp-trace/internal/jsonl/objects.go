package jsonl

import (
	"io"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

const (
	batchBytes = 256 << 10
	batchLines = 4096
)

// batch is a run of lines, and the copy of their text.
type batch struct {
	lines []Line
	text  []byte
}

// Objects gives visit every line that is not blank, with an empty Text if it is no
// JSON object. Checking that takes about as long as using the line, so another
// goroutine reads ahead. It tells more the size of each batch, and stops on false.
func (r *Reader) Objects(source io.Reader, more func(bytes int) bool, visit func(Line)) (err error) {
	// With no buffer, a send ends only when the batch before it has been used.
	ready := make(chan []Line)
	go func() {
		defer close(ready)
		b, spare := &r.batches[0], &r.batches[1]
		size, wanted := 0, true
		send := func() {
			size, wanted = 0, more(size)
			ready <- b.lines
			b, spare = spare, b
			b.lines, b.text = b.lines[:0], b.text[:0]
		}
		err = r.Each(source, func(line Line) bool {
			size += len(line.Text)
			if !strings.HasPrefix(line.Text, "{") || !gjson.Valid(line.Text) {
				line.Text = ""
			}
			if len(b.text)+len(line.Text) > batchBytes || len(b.lines) == batchLines {
				send()
			}
			if len(line.Text) > batchBytes { // too long to copy, so it is lent until the second send
				b.lines = append(b.lines, line)
				send()
				send()
				return wanted
			}
			b.text = append(b.text, line.Text...)
			line.Text = unsafe.String(unsafe.SliceData(b.text[len(b.text)-len(line.Text):]), len(line.Text))
			b.lines = append(b.lines, line)
			return wanted
		})
		send()
		send()
	}()
	for lines := range ready {
		for _, line := range lines {
			visit(line)
		}
	}
	return err
}
