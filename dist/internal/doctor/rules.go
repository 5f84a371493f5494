package doctor

import (
	"context"
	"slices"
	"strings"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/shared/rules"
)

// checkWrapperRules looks for an allow rule over sparkshell itself. Codex offers to save one
// at an approval prompt, and it lets every wrapped command out of the sandbox.
func (c *checkup) checkWrapperRules(ctx context.Context) {
	set, err := rules.Load("")
	if err != nil {
		c.note("rules", "not checked: "+err.Error())
		return
	}
	var reported []string
	for _, argv := range wrapperCalls() {
		match, err := set.Match(ctx, argv)
		if err != nil {
			c.problem("rules", err.Error(), "correct that; until then sparkshell refuses every command from Codex")
			return
		}
		prefix := strings.Join(match.Prefix, " ")
		if match.Decision == rules.Allow && !slices.Contains(reported, prefix) {
			reported = append(reported, prefix)
			c.problem("rules", "an allow rule covers `"+prefix+"`, so any command behind it runs outside the sandbox unasked",
				"remove that rule from "+strings.Join(set.Files, " or ")+", or add the command that it is meant for to its pattern")
		}
	}
}

// wrapperCalls returns each way to spell sparkshell in front of a command that no rule names.
func wrapperCalls() [][]string {
	spellings := [][]string{{"omx", "sparkshell"}, {"omx-sparkshell"}}
	if self, err := locate.Self(); err == nil {
		spellings = append(spellings, []string{self.Path, "sparkshell"})
	}
	if p, err := product.Named("sparkshell"); err == nil {
		if path, err := locate.Built(p); err == nil {
			spellings = append(spellings, []string{path})
		}
	}
	var calls [][]string
	for _, words := range spellings {
		for _, option := range []string{"--", "--shell"} {
			calls = append(calls, slices.Concat(words, []string{option, "any-command"}))
		}
	}
	return calls
}
