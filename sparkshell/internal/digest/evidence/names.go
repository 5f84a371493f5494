package evidence

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Name says which test failed, or which place is to be fixed.
type Name struct {
	Test     string // empty for a diagnostic or a file
	File     string
	Position string // what follows File in a place: ":12:3", "(3,1)"
}

// String gives a test with the last part of its place, and a place in full.
func (n Name) String() string {
	if n.Test == "" || n.File == "" {
		return n.Test + n.File + n.Position
	}
	return n.Test + " " + path.Base(n.File) + n.Position
}

const (
	separator = ", "
	more      = "…"
)

// nameList is the names of what a digest does not quote.
type nameList struct {
	label string // such as "also"
	names []Name
}

// render returns the fullest form of the list that takes at most room bytes, or "".
// complete is set if that has every test and every file.
func (l nameList) render(room int) (text string, complete bool) {
	words := make([]string, len(l.names))
	for i, name := range l.names {
		words[i] = name.String()
	}
	label := l.label + ": "
	text, complete = joinWithin(words, separator, room-len(label))
	if !complete {
		folder, names := belowFolder(l.names)
		if folder != "" {
			label = l.label + " in " + folder + ": "
		}
		text, complete = byFile(names, room-len(label))
	}
	if text == "" {
		return "", false
	}
	return label + text, complete
}

// belowFolder returns the folder that holds the files of all names, and the names without it.
func belowFolder(names []Name) (folder string, below []Name) {
	folder, _ = path.Split(names[0].File)
	for _, name := range names {
		for !strings.HasPrefix(name.File, folder) {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	below = slices.Clone(names)
	for i := range below {
		below[i].File = below[i].File[len(folder):]
	}
	return folder, below
}

// joinWithin joins as many words as fit in room bytes, and marks it if that is not all.
func joinWithin(words []string, separator string, room int) (text string, complete bool) {
	size, fitting := -len(separator), 0
	for i, word := range words {
		size += len(separator) + len(word)
		if size > room {
			break
		}
		if i == len(words)-1 {
			return strings.Join(words, separator), true
		}
		if size+len(separator)+len(more) <= room {
			fitting = i + 1
		}
	}
	if fitting == 0 {
		return "", false
	}
	return strings.Join(words[:fitting], separator) + separator + more, false
}

// fileGroup is the tests or positions in one file.
type fileGroup struct {
	file    string
	entries []string
}

func groupByFile(names []Name) []fileGroup {
	var groups []fileGroup
	index := map[string]int{}
	for _, name := range names {
		at, known := index[name.File]
		if !known {
			at, index[name.File] = len(groups), len(groups)
			groups = append(groups, fileGroup{file: name.File})
		}
		groups[at].entries = append(groups[at].entries, cmp.Or(name.Test, strings.TrimPrefix(name.Position, ":")))
	}
	return groups
}

// counted names the file, and says how many entries it has.
func (g fileGroup) counted() string {
	if len(g.entries) == 1 && g.file != "" {
		return g.file
	}
	return fmt.Sprintf("%s (×%d)", cmp.Or(g.file, "elsewhere"), len(g.entries))
}

// listed names the file and as many of its entries as fit in room bytes, or returns "".
func (g fileGroup) listed(room int) (text string, complete bool) {
	if !slices.ContainsFunc(g.entries, func(entry string) bool { return entry != "" }) {
		return g.counted(), true
	}
	heading := g.file + ": "
	if g.file == "" {
		heading = ""
	}
	text, complete = joinWithin(g.entries, separator, room-len(heading))
	if text == "" {
		return "", false
	}
	return heading + text, complete
}

// byFile names every file once, and then the entries of the first files as far as room goes.
func byFile(names []Name, room int) (text string, complete bool) {
	const between = "; "
	groups := groupByFile(names)
	parts := make([]string, len(groups))
	for i, g := range groups {
		parts[i] = g.counted()
	}
	text, complete = joinWithin(parts, between, room)
	spare := room - len(text)
	if !complete {
		return text, false
	}
	for i := 0; i < len(groups) && complete; i++ {
		var listed string
		listed, complete = groups[i].listed(spare + len(parts[i]))
		if listed != "" {
			spare -= len(listed) - len(parts[i])
			parts[i] = listed
		}
	}
	hasTests := slices.ContainsFunc(names, func(name Name) bool { return name.Test != "" })
	return strings.Join(parts, between), complete || !hasTests
}
