package rules

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"omx/shared/codex"
	"omx/shared/proc"
)

const matchTimeout = 20 * time.Second

// Decision is what a rule says about a command.
type Decision string

// The decisions, from the weakest to the strictest.
const (
	NoRule    Decision = ""
	Allow     Decision = "allow"
	Prompt    Decision = "prompt"
	Forbidden Decision = "forbidden"
)

func (d Decision) strictness() int {
	return slices.Index([]Decision{NoRule, Allow, Prompt, Forbidden}, d)
}

// Match is a rule that covers a command.
type Match struct {
	Decision      Decision `json:"decision"`
	Prefix        []string `json:"matchedPrefix"`
	Justification string   `json:"justification"`
}

func (m Match) because() string {
	if m.Justification == "" {
		return ""
	}
	return " (" + m.Justification + ")"
}

// Match returns the strictest rule that covers exactly argv, as Codex itself
// evaluates it. The Decision is NoRule if there is none.
func (s Set) Match(ctx context.Context, argv []string) (Match, error) {
	matches, err := s.askCodex(ctx, argv)
	if err != nil {
		return Match{}, err
	}
	for _, rule := range s.managed {
		matches = append(matches, rule.match(argv))
	}
	var strictest Match
	for _, match := range matches {
		if match.Decision.strictness() < 0 {
			return Match{}, fmt.Errorf("a rule has the unknown decision %q", match.Decision)
		}
		if match.Decision.strictness() > strictest.Decision.strictness() {
			strictest = match
		}
	}
	return strictest, nil
}

func (s Set) askCodex(ctx context.Context, argv []string) ([]Match, error) {
	if len(s.Files) == 0 {
		return nil, nil
	}
	program, err := codex.NativeProgram()
	if err != nil {
		return nil, err
	}
	args := []string{"execpolicy", "check", "--resolve-host-executables"}
	for _, file := range s.Files {
		args = append(args, "--rules", file)
	}
	ctx, cancel := context.WithTimeout(ctx, matchTimeout)
	defer cancel()
	check := proc.GroupCommand(ctx, program, slices.Concat(args, []string{"--"}, argv)...)
	var complaints bytes.Buffer
	check.Stderr = &complaints
	output, err := check.Output()
	if err != nil {
		if _, complaint, found := strings.Cut(complaints.String(), "Error: "); found {
			complaint, _, _ = strings.Cut(complaint, "\n")
			return nil, fmt.Errorf("codex execpolicy check: %s", complaint)
		}
		return nil, fmt.Errorf("codex execpolicy check: %w", err)
	}
	return readMatches(output)
}

// readMatches takes an answer that it does not recognise for an error, never for "no rule".
func readMatches(output []byte) ([]Match, error) {
	var answer struct {
		Rules []struct {
			Match Match `json:"prefixRuleMatch"`
		} `json:"matchedRules"`
	}
	unknown := fmt.Errorf("codex execpolicy check gave an unknown answer: %.100q", output)
	if err := json.Unmarshal(output, &answer); err != nil || answer.Rules == nil {
		return nil, unknown
	}
	var matches []Match
	for _, rule := range answer.Rules {
		if rule.Match.Decision == NoRule {
			return nil, unknown
		}
		matches = append(matches, rule.Match)
	}
	return matches, nil
}
