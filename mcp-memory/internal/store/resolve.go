package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"omx/mcp-memory/internal/conflict"
	"omx/mcp-memory/internal/entry"
	"omx/shared/proc"
	"omx/shared/textfile"
)

// Conflict is a document in which git has left conflict markers.
type Conflict struct {
	Path      string
	Questions []conflict.Question // the values that both sides changed
}

// Error names the file and the fix.
func (c *Conflict) Error() string {
	return fmt.Sprintf("%s has a merge conflict; to merge its entries, run: %s", c.Path, proc.Invocation("project-memory", "resolve"))
}

// Conflicts returns those of the documents that have been read.
func (s *Store) Conflicts() []Conflict { return s.conflicts }

func (s *Store) conflictIn(d document) *Conflict {
	if i := slices.IndexFunc(s.conflicts, func(c Conflict) bool { return c.Path == d.path() }); i >= 0 {
		return &s.conflicts[i]
	}
	return nil
}

func leaveOpen(conflict.Question) conflict.Side { return "" }

// mergeSides reads a document that did not parse, for the given cause, as a conflict.
// It also returns the entries of both sides.
func mergeSides[File any](
	s *Store, d document, text []byte, cause error,
	merge func(conflict.Sides, conflict.Answer) (*File, []*entry.Entry, error), answer conflict.Answer,
) (*File, []*entry.Entry, error) {
	sides, isConflict := conflict.Split(string(text))
	if !isConflict {
		return nil, nil, s.dirs[d.project].Unparsable(d.name, cause)
	}
	staged := d.checkout().Versions(d.path(), ":1", ":2", ":3")
	for i := range staged {
		staged[i] = string(textfile.Decode([]byte(staged[i])))
	}
	found := Conflict{Path: d.path()}
	ask := func(q conflict.Question) conflict.Side {
		side := answer(q)
		if side == "" {
			found.Questions = append(found.Questions, q)
		}
		return side
	}
	merged, both, err := merge(sides.WithStages(staged[0], staged[1], staged[2]), ask)
	if err != nil {
		return nil, nil, s.dirs[d.project].Unparsable(d.name, cause)
	}
	s.conflicts = append(slices.DeleteFunc(s.conflicts, func(c Conflict) bool { return c.Path == found.Path }), found)
	return merged, both, nil
}

// Resolve merges the documents that are in conflict, and returns their paths. One with a
// question that answer leaves open stays as it is. Entries
// that lose go to the history. answer is called under the lock, so it must not wait.
func (s *Store) Resolve(ctx context.Context, answer conflict.Answer) (paths []string, open []conflict.Question, err error) {
	for _, name := range []string{memoryName, notepadName} {
		var c change
		var questions []conflict.Question
		_, resolveErr := s.update(ctx, func(*index) (_ change, err error) {
			c, questions, err = s.resolved(s.source(name), answer)
			return c, err
		})
		if resolveErr == nil && !c.isEmpty() {
			paths = append(paths, c.to.path())
		}
		open, err = append(open, questions...), errors.Join(err, resolveErr)
	}
	return paths, open, err
}

func (s *Store) resolved(d document, answer conflict.Answer) (change, []conflict.Question, error) {
	text, _, err := s.readText(d)
	if errors.Is(err, fs.ErrNotExist) {
		return change{}, nil, nil
	}
	if err != nil {
		return change{}, nil, err
	}
	_, cause := entriesIn(d.name, string(text))
	if cause == nil {
		return change{}, nil, nil
	}
	c := change{to: d, action: actionReplace, resolves: true}
	var both, kept []*entry.Entry
	if d.name == memoryName {
		merged, sides, err := mergeSides(s, d, text, cause, conflict.Sides.Memory, answer)
		if err != nil {
			return change{}, nil, err
		}
		c.memory, both, kept = merged.Text(), sides, merged.Entries()
	} else {
		merged, sides, err := mergeSides(s, d, text, cause, conflict.Sides.Notepad, answer)
		if err != nil {
			return change{}, nil, err
		}
		c.pad, both, kept = merged, sides, merged.Entries()
	}
	if open := s.conflictIn(d).Questions; len(open) > 0 {
		return change{}, open, nil
	}
	c.removed = entry.Without(both, kept)
	return c, nil, nil
}
