package evidence

import (
	"cmp"
	"maps"
	"slices"
)

// listKey says where a list of names goes: under the finding whose repeats it names, or at the end of a section.
type listKey struct {
	section Section
	finding int
}

// unquoted is the finding of the list that names all those of which nothing is quoted.
const unquoted = -1

// minorNamesRoom is the most bytes that the names of Minor findings take together.
const minorNamesRoom = 1000

var rosterLabels = [...]string{Summary: "also", Failures: "also failed", Warnings: "also warned"}

// placedList is a list of names, and its place.
type placedList struct {
	nameList
	key listKey
}

// lists returns the names of all that is not quoted, the shortest list first. With merged
// set, each section has one list, in which a file with several faults is named only once.
func (s *selection) lists(minor, merged bool) []placedList {
	var lists []placedList
	var rosters [len(headings)][]Name
	for i := range s.findings {
		f := &s.findings[i]
		switch {
		case len(f.Names) == 0 || f.Minor != minor:
		case !s.isShown(quoteRef{i, f.Head}):
			rosters[f.Section] = append(rosters[f.Section], f.Names...)
		case merged && f.Section != Summary:
			rosters[f.Section] = append(rosters[f.Section], f.Names[1:]...)
		case len(f.Names) > 1:
			lists = append(lists, placedList{nameList{"also", f.Names[1:]}, listKey{f.Section, i}})
		}
	}
	for section, names := range rosters {
		if len(names) > 0 {
			lists = append(lists, placedList{nameList{rosterLabels[section], names}, listKey{Section(section), unquoted}})
		}
	}
	slices.SortStableFunc(lists, func(a, b placedList) int { return cmp.Compare(len(a.names), len(b.names)) })
	return lists
}

// fittedLists is lists of names, rendered.
type fittedLists struct {
	texts    map[listKey]string
	size     int
	complete bool
}

// fitLists fits the names of the findings that are minor, or of the others, into room.
func (s *selection) fitLists(minor bool, room int) fittedLists {
	lists := s.lists(minor, false)
	fitted := s.shareRoom(lists, room)
	if !fitted.complete && len(lists) > 1 {
		return s.shareRoom(s.lists(minor, true), room)
	}
	return fitted
}

// shareRoom gives each list a share of room by its number of names. A list passes on what it does not need.
func (s *selection) shareRoom(lists []placedList, room int) fittedLists {
	fitted := fittedLists{texts: map[listKey]string{}, complete: true}
	names := 0
	for _, l := range lists {
		names += len(l.names)
	}
	for n, l := range lists {
		overhead := len(bullet) + 1
		if !s.sections[l.key.section] {
			overhead += len(headings[l.key.section])
		}
		left := room - fitted.size
		share := max(left*len(l.names)/names, left/(2*(len(lists)-n)))
		names -= len(l.names)
		text, complete := l.render(share - overhead)
		fitted.complete = fitted.complete && complete
		if text != "" {
			fitted.texts[l.key] = text
			fitted.size += overhead + len(text)
		}
	}
	return fitted
}

// addNames spends the remaining room on names.
func (s *selection) addNames() {
	major := s.fitLists(false, s.room)
	minor := s.fitLists(true, min(s.room-major.size, minorNamesRoom))
	s.room -= major.size + minor.size
	s.names = minor.texts
	maps.Copy(s.names, major.texts)
}
