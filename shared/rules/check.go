// Package rules applies Codex's command rules to what Codex cannot see: a
// command that one of our programs runs for it.
package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
	"omx/shared/fault"
	"omx/shared/proc"
)

// maxChecked bounds the different commands of one script, since each starts Codex once.
const maxChecked = 256

// Check returns an error with the code fault.NotAllowed unless Codex would run
// argv in dir without refusing or asking. That covers the forbidden and prompt
// rules of the user, the project and the machine, and Codex's own refusal of a
// forced rm. It looks into shell scripts and behind launchers such as env, sudo
// and sparkshell. Rules that cannot be evaluated refuse everything.
//
// Call it when Codex is the caller: codex.IsCaller, or any MCP call. An empty dir
// is the current folder. Without rule files it starts no process.
func Check(ctx context.Context, dir string, argv []string) error {
	var found cmdline.Reach
	found.Add(argv)
	return check(ctx, dir, found)
}

// CheckScript is Check for each command of a bash script.
func CheckScript(ctx context.Context, dir, script string) error {
	var found cmdline.Reach
	found.AddScript(script)
	return check(ctx, dir, found)
}

func check(ctx context.Context, dir string, found cmdline.Reach) error {
	for _, command := range found.Commands {
		// No allow rule lifts this: it may come from a folder that Codex does not trust.
		if IsForcedRemoval(command) {
			return refusal("Codex does not run `%s` without approval", spell(command))
		}
	}
	set, err := Load(dir, rollout.CallerDir())
	switch {
	case err != nil:
		return uncheckable(err)
	case found.Limit != nil:
		return uncheckable(found.Limit)
	case set.Empty():
		return nil
	case found.Unread != nil:
		return uncheckable(found.Unread)
	case len(found.Commands) > maxChecked:
		return uncheckable(fmt.Errorf("the script has more than %d different commands", maxChecked))
	}
	for _, command := range found.Commands {
		match, err := set.Match(ctx, command)
		if err != nil {
			return uncheckable(err)
		}
		switch match.Decision {
		case Forbidden:
			return refusal("a Codex rule forbids `%s`%s", spell(match.Prefix), match.because())
		case Prompt:
			return refusal("a Codex rule asks for approval of `%s`%s", spell(match.Prefix), match.because())
		}
	}
	return nil
}

func refusal(format string, args ...any) error {
	return fault.New(fault.NotAllowed, "not run: "+format+"; run the command directly, so that Codex decides", args...)
}

func uncheckable(cause error) error {
	return refusal("Codex's rules could not be checked (%w)", cause)
}

// IsForcedRemoval reports the one command that Codex refuses with no rule.
func IsForcedRemoval(argv []string) bool {
	if cmdline.Program(argv[0]) != "rm" {
		return false
	}
	options := argv[1:]
	if end := slices.Index(options, "--"); end >= 0 {
		options = options[:end]
	}
	return slices.ContainsFunc(options, func(option string) bool {
		return option == "--force" || cmdline.HasShortOption(option, 'f')
	})
}

// spell returns the start of a command as shell text.
func spell(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = proc.Quote(word)
	}
	return fmt.Sprintf("%.120s", strings.Join(words, " "))
}
