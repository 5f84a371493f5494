package route

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"omx/shared/proc"
)

// repository is the checkout that a git command is about to read. The agent can
// write its configuration, so no program that this names may start.
type repository struct{ git, dir string }

// ask returns what a git command prints. Those used here read only configuration.
func (r repository) ask(ctx context.Context, args ...string) (string, error) {
	cmd := proc.GroupCommand(ctx, r.git, args...)
	cmd.Dir = r.dir
	output, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return string(output), err
}

// environment returns the variables that keep git from starting a monitor, hook,
// signature checker, merge driver or fetch, or a filter that is not the user's own.
func (r repository) environment(ctx context.Context) ([]string, error) {
	settings, err := r.usersFilters(ctx)
	if err != nil {
		return nil, err
	}
	maps.Copy(settings, map[string]string{
		"core.fsmonitor": "", "core.hooksPath": os.DevNull, "core.splitIndex": "false", "protocol.allow": "never",
		"log.showSignature": "false", "gpg.program": "false", "gpg.ssh.program": "false", "gpg.x509.program": "false",
		"log.diffMerges": "separate", "diff.submodule": "short", "status.submoduleSummary": "false",
	})
	var parameters []string
	quote := strings.NewReplacer(`'`, `'\''`).Replace
	for key, value := range settings {
		parameters = append(parameters, fmt.Sprintf("'%s'='%s'", quote(key), quote(value)))
	}
	return []string{
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_CONFIG_PARAMETERS=" + strings.Join(parameters, " "),
	}, nil
}

// usersFilters returns each filter setting as it would be without the repository's configuration.
func (r repository) usersFilters(ctx context.Context) (map[string]string, error) {
	listing, err := r.ask(ctx, "config", "--list", "--show-scope", "-z")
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

// copyIndex copies the index into a folder and returns the copy's path. git diff
// rewrites an index that is out of date, and without that lists unchanged files.
func (r repository) copyIndex(ctx context.Context, folder string) (string, error) {
	path, err := r.ask(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return "", err
	}
	path = strings.TrimSuffix(path, "\n")
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is no index", path)
	}
	index, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer index.Close()
	copied, err := os.Create(filepath.Join(folder, "index"))
	if err != nil {
		return "", err
	}
	defer copied.Close()
	if _, err := io.Copy(copied, index); err != nil {
		return "", err
	}
	// Git compares the content of each file that is no older than the index.
	return copied.Name(), os.Chtimes(copied.Name(), info.ModTime(), info.ModTime())
}
