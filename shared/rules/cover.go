package rules

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"omx/shared/jsondoc"
)

// maxCovered bounds the commands of one call of Covers, which starts Codex for all at once.
const maxCovered = 32

// Covers reports whether any rule, even one that allows, matches one of the commands.
func (s Set) Covers(ctx context.Context, commands [][]string) (bool, error) {
	if len(commands) > maxCovered {
		return false, fmt.Errorf("there are more than %d commands to check against Codex's rules", maxCovered)
	}
	matches, errs := make([]Match, len(commands)), make([]error, len(commands))
	var group sync.WaitGroup
	for i, argv := range commands {
		group.Go(func() { matches[i], errs[i] = s.Match(ctx, argv) })
	}
	group.Wait()
	return slices.ContainsFunc(matches, func(m Match) bool { return m.Decision != NoRule }), errors.Join(errs...)
}

// Mentions reports whether a string in any rule is one of the words, or a path that ends
// in one. It stands in for Covers where a command's words are not all known.
func (s Set) Mentions(words ...string) (bool, error) {
	text, err := jsondoc.Marshal(s.managed)
	if err != nil {
		return false, err
	}
	for _, file := range s.Files {
		rules, err := os.ReadFile(file)
		if err != nil {
			return false, err
		}
		text = append(text, rules...)
	}
	for _, word := range words {
		quoted, err := jsondoc.Marshal(word) // as Codex writes the rules that it saves
		if err != nil {
			return false, err
		}
		for _, spelling := range []string{string(quoted), "/" + string(quoted[1:]), "'" + word + "'", "/" + word + "'"} {
			if bytes.Contains(text, []byte(spelling)) {
				return true, nil
			}
		}
	}
	return false, nil
}
