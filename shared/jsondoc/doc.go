package jsondoc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/textfile"
)

const space = " \t\r\n"

// Node is a value in a JSON text, with its place there. The zero Node stands for a
// value that is absent: it has no kind, no text and no children.
type Node struct {
	doc   *document
	index int32
}

// document is a text with the places of its values, in the order in which they start.
type document struct {
	text  string
	spans []span
}

type span struct {
	name       int32 // where a member's name starts; for any other value, start
	start, end int32
	parent     int32
	next       int32 // the first span that is not inside this one
}

// Read returns the one value of a text. The error names the line and the cause.
func Read(text string) (Node, error) { return read(text, MaxDepth) }

// read checks all of the text, and records the values down to a depth.
func read(text string, depth int) (Node, error) {
	if len(text) > math.MaxInt32 {
		return Node{}, errors.New("it is larger than 2 GB")
	}
	data := []byte(text)
	if strings.HasPrefix(text, textfile.BOM) {
		copy(data, strings.Repeat(" ", len(textfile.BOM))) // spaces keep the offsets true
	}
	s := scanner{jsontext.NewDecoder(bytes.NewBuffer(data), verbatim()), data, &document{text: text}, depth}
	if depth == MaxDepth {
		s.doc.spans = make([]span, 0, strings.Count(text, "\n")+1) // most files have a value on each line
	}
	err := s.value(-1, false)
	if err == nil {
		_, err = s.ReadToken()
		if errors.Is(err, io.EOF) {
			return Node{s.doc, 0}, nil
		}
		err = cmp.Or(err, errors.New("more text follows the JSON"))
	}
	return Node{}, atLine(data, s.InputOffset(), err)
}

type scanner struct {
	*jsontext.Decoder
	data  []byte
	doc   *document
	depth int // deeper values are checked, but not recorded
}

// value reads a value, with the name before it if it is a member of an object.
func (s *scanner) value(parent int32, isMember bool) error {
	index := int32(len(s.doc.spans))
	isRecorded := s.StackDepth() <= s.depth
	if isRecorded {
		s.doc.spans = append(s.doc.spans, span{})
	}
	at := span{name: s.nextToken(), parent: parent}
	at.start = at.name
	if isMember {
		if _, err := s.ReadToken(); err != nil {
			return err
		}
		at.start = s.nextToken()
	}
	token, err := s.ReadToken()
	if err != nil {
		return err
	}
	if kind := token.Kind(); kind == '{' || kind == '[' {
		if err := s.children(index, kind); err != nil {
			return err
		}
	}
	if isRecorded {
		at.end, at.next = int32(s.InputOffset()), int32(len(s.doc.spans))
		s.doc.spans[index] = at
	}
	return nil
}

// children reads the rest of an object or list, up to and with its closing bracket.
func (s *scanner) children(parent int32, container jsontext.Kind) error {
	if s.StackDepth() > MaxDepth {
		return fmt.Errorf("it is nested more than %d deep", MaxDepth)
	}
	for kind := s.PeekKind(); kind != '}' && kind != ']'; kind = s.PeekKind() {
		if err := s.value(parent, container == '{'); err != nil {
			return err
		}
	}
	_, err := s.ReadToken()
	return err
}

func (s *scanner) nextToken() int32 {
	at := int(s.InputOffset())
	for at < len(s.data) && (s.data[at] <= ' ' || s.data[at] == ',' || s.data[at] == ':') {
		at++
	}
	return int32(at)
}

func (n Node) span() span { return n.doc.spans[n.index] }

// Exists reports whether there is a value.
func (n Node) Exists() bool { return n.doc != nil }

// Raw returns the value as it is spelled in the text.
func (n Node) Raw() string {
	if !n.Exists() {
		return ""
	}
	return n.doc.text[n.span().start:n.span().end]
}

// Kind returns the kind of the value, or 0 if there is none.
func (n Node) Kind() jsontext.Kind {
	if !n.Exists() {
		return 0
	}
	return jsontext.Value{n.doc.text[n.span().start]}.Kind()
}

// Text returns the value if it is a string, and otherwise "".
func (n Node) Text() string {
	if n.Kind() != '"' {
		return ""
	}
	return unquote(n.Raw())
}

// Name returns the key of a member of an object, and "" for any other value.
func (n Node) Name() string {
	if !n.Exists() || n.span().name == n.span().start {
		return ""
	}
	return unquote(n.quotedName())
}

func (n Node) quotedName() string {
	key := n.key()
	return key[:strings.LastIndexByte(key, '"')+1]
}

// key returns a member's name as it is spelled, with the colon and spaces after it.
func (n Node) key() string { return n.doc.text[n.span().name:n.span().start] }

// Parent returns the object or list that holds the value. The outermost has none.
func (n Node) Parent() Node {
	if !n.Exists() || n.index == 0 {
		return Node{}
	}
	return Node{n.doc, n.span().parent}
}

// Children yields the members of an object or the elements of a list.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if !n.Exists() {
			return
		}
		for i := n.index + 1; i < n.span().next; i = n.doc.spans[i].next {
			if !yield(Node{n.doc, i}) {
				return
			}
		}
	}
}

// Len returns the number of children.
func (n Node) Len() int {
	count := 0
	for range n.Children() {
		count++
	}
	return count
}

// IsLast reports whether no value follows this one in its object or list.
func (n Node) IsLast() bool { return n.span().next == n.Parent().span().next }

// Member returns the member of an object that has the name.
func (n Node) Member(name string) Node {
	for child := range n.Children() {
		if child.Name() == name {
			return child
		}
	}
	return Node{}
}

// Compact returns valid JSON without its white space.
func Compact(value string) string {
	if !strings.ContainsAny(value, space) {
		return value
	}
	text := jsontext.Value(value)
	_ = text.Compact()
	return string(text)
}

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // a lone surrogate becomes U+FFFD
	return string(text)
}
