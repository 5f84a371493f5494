package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/BurntSushi/toml"

	"omx/shared/cmdline"
)

// managedRule is a rule that an administrator put in requirements.toml, which
// `codex execpolicy check` does not read.
type managedRule struct {
	Pattern []struct {
		Token string   `toml:"token"`
		AnyOf []string `toml:"any_of"`
	} `toml:"pattern"`
	Decision      Decision `toml:"decision"`
	Justification string   `toml:"justification"`
}

func loadManaged(path string) ([]managedRule, error) {
	var requirements struct {
		Rules struct {
			Prefix []managedRule `toml:"prefix_rules"`
		} `toml:"rules"`
	}
	if _, err := toml.DecodeFile(path, &requirements); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return requirements.Rules.Prefix, nil
}

func (r managedRule) match(argv []string) Match {
	if len(argv) < len(r.Pattern) {
		return Match{}
	}
	for i, part := range r.Pattern {
		choices := part.AnyOf
		if part.Token != "" {
			choices = []string{part.Token}
		}
		byName := i == 0 && slices.Contains(choices, cmdline.Program(argv[0]))
		if !byName && !slices.Contains(choices, argv[i]) {
			return Match{}
		}
	}
	return Match{cmp.Or(r.Decision, Forbidden), argv[:len(r.Pattern)], r.Justification}
}
