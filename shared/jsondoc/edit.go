package jsondoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An edit returns the whole new text, in which every byte that the edit is not about
// is as it was. New values follow the layout of their neighbours. Read the text again
// to make another edit.

// Respell returns the text with the value spelled exactly as given.
func (n Node) Respell(spelling string) string {
	return n.doc.text[:n.span().start] + spelling + n.doc.text[n.span().end:]
}

// Set returns the text with another value in this one's place. Whatever the two have
// in common keeps its place and its layout, at every depth.
func (n Node) Set(value Node) string { return n.Respell(n.rewritten(value)) }

// Insert returns the text with new children before the one at index. The values are
// valid JSON. In an object, the one value gets the name.
func (n Node) Insert(index int, name string, values ...string) string {
	c := n.container()
	added := make([]item, len(values))
	for i, value := range values {
		added[i] = c.newItem(string(quote(nil, name)), value)
	}
	return n.Respell(c.join(slices.Insert(slices.Clone(c.items), index, added...)))
}

// Remove returns the text without the children that match. It undoes Insert.
func (n Node) Remove(match func(Node) bool) string {
	c := n.container()
	return n.Respell(c.join(slices.DeleteFunc(slices.Clone(c.items), func(it item) bool { return match(it.old) })))
}

// container is an object or list, taken apart for an edit.
type container struct {
	node    Node
	items   []item
	closing string // the white space before the closing bracket
	newLead string // the white space before a new child
}

// item is a child with the white space between it and the commas around it.
type item struct {
	old                     Node // absent for a new child
	lead, key, value, trail string
}

func (n Node) container() container {
	c := container{node: n, items: make([]item, 0, n.Len())}
	end := n.span().start + 1
	for child := range n.Children() {
		if len(c.items) > 0 {
			c.items[len(c.items)-1].trail, _, _ = strings.Cut(n.doc.text[end:], ",")
		}
		c.items = append(c.items, item{old: child, lead: child.lead(), key: child.key(), value: child.Raw()})
		end = child.span().end
	}
	switch {
	case len(c.items) > 0:
		c.closing, c.newLead = n.doc.text[end:n.span().end-1], c.items[len(c.items)-1].lead
	case n.lineStart() != "":
		c.closing, c.newLead = n.lineStart(), n.lineStart()+n.doc.indent()
	}
	return c
}

func (c container) newItem(quotedName, value string) item {
	it := item{lead: c.newLead, value: c.node.doc.layOut(value, lineStartIn(c.newLead))}
	if c.node.Kind() == '{' {
		it.key = quotedName + ":"
		if c.newLead != "" {
			it.key += " "
		}
	}
	if start := lineStartIn(c.newLead); start != "" {
		it.lead = start // without the blank lines that set a neighbour apart
	}
	return it
}

// join returns the spelling of the container with other items.
func (c container) join(items []item) string {
	raw := c.node.Raw()
	opening, closing := raw[:1], raw[len(raw)-1:]
	switch {
	case len(items) == 0 && len(c.items) == 0:
		return raw
	case len(items) == 0:
		return opening + closing
	}
	var text strings.Builder
	text.Grow(len(raw))
	text.WriteString(opening)
	for i, it := range items {
		// The space after the opening bracket belongs to the place, not to the child.
		if len(c.items) > 0 && i == 0 {
			it.lead = c.items[0].lead
		} else if i > 0 && len(c.items) > 0 && it.old == c.items[0].old {
			it.lead = c.newLead
		}
		if i == len(items)-1 {
			it.trail = c.closing + closing
		} else {
			it.trail += ","
		}
		for _, part := range [...]string{it.lead, it.key, it.value, it.trail} {
			text.WriteString(part)
		}
	}
	return text.String()
}

// rewritten returns the spelling of value in the place of n.
func (n Node) rewritten(value Node) string {
	switch kind := n.Kind(); {
	case n.Raw() == value.Raw():
		return n.Raw()
	case kind == '{' && value.Kind() == kind:
		return n.container().withMembers(value)
	case kind == '[' && value.Kind() == kind:
		return n.container().withElements(value)
	}
	return n.doc.layOut(value.Raw(), n.lineStart())
}

// withMembers keeps the order of the keys that stay, and puts new ones last.
func (c container) withMembers(object Node) string {
	wanted := make(map[string]Node)
	for member := range object.Children() {
		wanted[member.Name()] = member
	}
	var items []item
	for _, it := range c.items {
		if value, stays := wanted[it.old.Name()]; stays {
			it.value = it.old.rewritten(value)
			items = append(items, it)
			delete(wanted, it.old.Name())
		}
	}
	for member := range object.Children() {
		if wanted[member.Name()].Exists() {
			items = append(items, c.newItem(member.quotedName(), member.Raw()))
		}
	}
	return c.join(items)
}

// withElements keeps the spelling of each element that stays, wherever it moves. An
// element that changed is laid out like the one that stood in its place.
func (c container) withElements(list Node) string {
	places := make(map[string][]int, len(c.items))
	for i, it := range c.items {
		value := Compact(it.value)
		places[value] = append(places[value], i)
	}
	elements := slices.Collect(list.Children())
	items := make([]item, len(elements))
	stays := make([]bool, len(c.items))
	for i, element := range elements {
		value := Compact(element.Raw())
		if found := places[value]; len(found) > 0 {
			items[i], stays[found[0]], places[value] = c.items[found[0]], true, found[1:]
		}
	}
	for i, element := range elements {
		switch {
		case items[i].old.Exists():
		case i < len(stays) && !stays[i]:
			items[i] = c.items[i]
			items[i].value = c.items[i].old.rewritten(element)
		default:
			items[i] = c.newItem("", element.Raw())
		}
	}
	return c.join(items)
}

// lead returns the white space before the value, or before its name.
func (n Node) lead() string {
	before := n.doc.text[:n.span().name]
	return before[len(strings.TrimRight(before, space)):]
}

// lineStart returns the line end and indentation before a value that starts a line,
// as the outermost one always does. For a value within a line it returns "".
func (n Node) lineStart() string {
	if n.index > 0 {
		return lineStartIn(n.lead())
	}
	first, _, _ := strings.Cut(n.doc.text, "\n")
	if len(first) < len(n.doc.text) && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

func lineStartIn(whiteSpace string) string {
	at := strings.LastIndexByte(whiteSpace, '\n')
	if at < 0 {
		return ""
	}
	return whiteSpace[len(strings.TrimSuffix(whiteSpace[:at], "\r")):]
}

// indent returns one level of the text's indentation.
func (d *document) indent() string {
	const usual, widest = "  ", 8
	if len(d.spans) < 2 {
		return usual
	}
	start := Node{d, 1}.lineStart()
	indent := start[strings.LastIndexAny(start, "\r\n")+1:]
	return cmp.Or(indent[:min(len(indent), widest)], usual)
}

// layOut spreads valid JSON over lines below lineStart, or keeps it on one if that is "".
func (d *document) layOut(value, lineStart string) string {
	if lineStart == "" {
		return Compact(value)
	}
	text := jsontext.Value(value)
	_ = text.Indent(jsontext.WithIndent(d.indent()))
	return strings.ReplaceAll(string(text), "\n", lineStart)
}
