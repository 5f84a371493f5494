package hooksfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/dist/internal/lines"
)

// splice replaces a stretch of the text. Nodes from before it are stale afterwards.
func (f *File) splice(start, end int, text string) error {
	return f.load(f.text[:start] + text + f.text[end:])
}

// appendTo adds a value, which in an object has a name, laid out as its neighbours are.
func (f *File) appendTo(container *node, name, value string) error {
	if name != "" {
		name = `"` + name + `": `
	}
	if len(container.children) == 0 {
		outer := f.indentAt(container.start)
		inner, ending := outer+f.indentUnit(), lines.Ending(f.text)
		return f.splice(container.start+1, container.end-1, ending+inner+name+f.layOut(value, inner)+ending+outer)
	}
	last := container.children[len(container.children)-1]
	gap := f.text[len(strings.TrimRight(f.text[:last.nameStart], " \t\r\n")):last.nameStart]
	if strings.Contains(gap, "\n") {
		value = f.layOut(value, f.indentAt(last.nameStart))
	}
	return f.splice(last.end, last.end, ","+gap+name+value)
}

// cut removes one of several children. It undoes appendTo.
func (f *File) cut(n *node) error {
	siblings := n.parent.children
	if i := slices.Index(siblings, n); i > 0 {
		return f.splice(siblings[i-1].end, n.end, "")
	}
	return f.splice(n.nameStart, siblings[1].nameStart, "")
}

// layOut spreads compact JSON of our own over lines.
func (f *File) layOut(compact, indent string) string {
	value := jsontext.Value(compact)
	if err := value.Indent(jsontext.WithIndentPrefix(indent), jsontext.WithIndent(f.indentUnit())); err != nil {
		return compact
	}
	return strings.ReplaceAll(string(value), "\n", lines.Ending(f.text))
}

func (f *File) indentAt(offset int) string {
	line := f.text[lines.Start(f.text, offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (f *File) indentUnit() string {
	if len(f.root.children) == 0 {
		return "  "
	}
	return cmp.Or(f.indentAt(f.root.children[0].nameStart), "  ")
}
