package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Variables returns what Run adds to git's environment, for a git that another program
// starts in c.Dir. Its diff, log and show also need --no-ext-diff and --no-textconv.
func (c Call) Variables(ctx context.Context) ([]string, error) {
	if c.TrustConfig {
		return c.variables(nil), nil
	}
	filters, err := c.usersFilters(ctx)
	return c.variables(filters), err
}

func (c Call) variables(filters map[string]string) []string {
	settings := map[string]string{
		"core.fsmonitor":          "",
		"core.hooksPath":          os.DevNull,
		"core.splitIndex":         "false",
		"diff.submodule":          "short",
		"gc.auto":                 "0",
		"gpg.program":             "false",
		"gpg.ssh.program":         "false",
		"gpg.x509.program":        "false",
		"log.diffMerges":          "separate", // "remerge" would start merge drivers
		"log.showSignature":       "false",
		"maintenance.auto":        "false",
		"status.submoduleSummary": "false",
		"submodule.recurse":       "false",
	}
	maps.Copy(settings, filters)
	variables := []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}
	if !c.TrustConfig {
		settings["protocol.allow"] = "never"
		variables = append(variables, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	}
	var parameters []string
	quote := strings.NewReplacer(`'`, `'\''`).Replace
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		parameters = append(parameters, fmt.Sprintf("'%s'='%s'", quote(key), quote(settings[key])))
	}
	return append(variables, "GIT_CONFIG_PARAMETERS="+strings.Join(parameters, " "))
}

// usersFilters returns each filter setting as it would be without the repository's configuration.
func (c Call) usersFilters(ctx context.Context) (map[string]string, error) {
	c.Input = ""
	listing, err := c.Run(ctx, "config", "--list", "--show-scope", "-z")
	filters := map[string]string{}
	for fields := strings.Split(listing, "\x00"); len(fields) >= 2; fields = fields[2:] {
		scope := fields[0]
		key, value, _ := strings.Cut(fields[1], "\n")
		if scope == "local" || scope == "worktree" {
			value = filters[key]
		}
		if strings.HasPrefix(key, "filter.") {
			filters[key] = value
		}
	}
	return filters, err
}

// mayRunFilters is false for the commands that never convert a file's content, which
// spares them the extra git that reads the configuration.
func mayRunFilters(args []string) bool {
	has := func(flags ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(flags, arg) })
	}
	switch args[0] {
	case "check-attr", "check-ignore", "config", "for-each-ref", "ls-tree", "merge-base", "rev-list", "rev-parse", "symbolic-ref", "version":
		return false
	case "ls-files":
		return has("-m", "--modified")
	case "cat-file":
		return has("--filters")
	}
	return true
}

// withoutDrivers switches off the diff programs that attributes and configuration can name.
func withoutDrivers(args []string) []string {
	switch args[0] {
	case "diff", "log", "show":
		return slices.Concat(args[:1], []string{"--no-ext-diff", "--no-textconv"}, args[1:])
	}
	return args
}
