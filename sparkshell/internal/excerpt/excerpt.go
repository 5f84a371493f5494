// Package excerpt selects lines of a stored log by number and by pattern.
package excerpt

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"omx/shared/textfile"
	"omx/sparkshell/internal/digest/logline"
)

const bufferSize = 256 << 10

// Range is a span of lines, counted from 1, both ends included.
type Range struct {
	First, Last int
}

// All returns the Range of every line.
func All() Range {
	return Range{First: 1, Last: math.MaxInt}
}

// ParseRange reads "A:B", "A:", ":B" or "A".
func ParseRange(text string) (Range, error) {
	first, last, isSpan := strings.Cut(text, ":")
	if !isSpan {
		last = first
	}
	r := All()
	if !parseBound(first, &r.First) || !parseBound(last, &r.Last) || r.First > r.Last || text == "" {
		return Range{}, fmt.Errorf("%q is not a range of lines such as 40:80, 40:, :80 or 40; lines count from 1", text)
	}
	return r, nil
}

// parseBound leaves *bound as it is if text is blank.
func parseBound(text string, bound *int) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return true
	}
	number, err := strconv.Atoi(text)
	*bound = number
	return err == nil && number >= 1
}

// Lines copies the lines of log in r to w, byte for byte.
func Lines(w io.Writer, log io.Reader, r Range) error {
	if r == All() {
		_, err := io.Copy(w, log)
		return err
	}
	out := bufio.NewWriterSize(w, bufferSize)
	err := Scan(log, r, func(_ int, line []byte) error {
		_, err := out.Write(line)
		return err
	})
	return errors.Join(err, out.Flush())
}

// Grep writes the lines of log in r that match pattern to w, each after its
// number. Lines are cleaned first, so that a colour code cannot get between two words.
func Grep(w io.Writer, log io.Reader, r Range, pattern *regexp.Regexp) error {
	out := bufio.NewWriterSize(w, bufferSize)
	matched := false
	err := Scan(log, r, func(number int, raw []byte) error {
		line := strings.TrimPrefix(logline.Clean(strings.TrimSuffix(string(raw), "\n")), textfile.BOM)
		if !pattern.MatchString(line) {
			return nil
		}
		matched = true
		_, err := fmt.Fprintf(out, "%d:%s\n", number, line)
		return err
	})
	if err == nil && !matched {
		return fmt.Errorf("no line matches %s", pattern)
	}
	return errors.Join(err, out.Flush())
}

// Scan visits the lines in r, with their line ends.
func Scan(log io.Reader, r Range, visit func(number int, line []byte) error) error {
	lines := bufio.NewScanner(log)
	lines.Buffer(make([]byte, bufferSize), math.MaxInt)
	lines.Split(splitAfterNewline)
	number := 0
	for number < r.Last && lines.Scan() {
		number++
		if number < r.First {
			continue
		}
		if err := visit(number, lines.Bytes()); err != nil {
			return err
		}
	}
	if lines.Err() == nil && number < r.First {
		return fmt.Errorf("there is no line %d: the output has %d", r.First, number)
	}
	return lines.Err()
}

func splitAfterNewline(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
		return end, data[:end], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
