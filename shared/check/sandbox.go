package check

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"omx/shared/codex"
	"omx/shared/page"
)

// cache is a folder that a toolchain writes outside the project.
type cache struct {
	variable string // the environment variable that moves it
	name     string // its folder in the user's cache folder, or after "~/" in the home folder
	// downloads is set if it holds packages. A sandbox without network cannot fetch
	// them again, so such a cache is moved only if it does not exist.
	downloads bool
}

var caches = []cache{
	{variable: "GOCACHE", name: "go-build"},
	{variable: "GOLANGCI_LINT_CACHE", name: "golangci-lint"},
	{variable: "STATICCHECK_CACHE", name: "staticcheck"},
	{variable: "UV_CACHE_DIR", name: "uv"},
	{variable: "CCACHE_DIR", name: "ccache"},
	{variable: "ZIG_GLOBAL_CACHE_DIR", name: "zig"},
	{variable: "CLANG_MODULE_CACHE_PATH", name: "clang"},
	{variable: "PIP_CACHE_DIR", name: "pip", downloads: true},
	{variable: "DENO_DIR", name: "deno", downloads: true},
	{variable: "npm_config_cache", name: "~/.npm", downloads: true},
	{variable: "DOTNET_CLI_HOME", name: "~/.dotnet", downloads: true},
}

// CacheVars returns the NAME=VALUE pairs that move the usual toolchains' caches
// into folder, for each cache that canWrite denies. For a command that this process
// starts, canWrite is CanWrite; for one in another sandbox it is that sandbox's.
func CacheVars(folder string, canWrite func(path string) bool) []string {
	var vars []string
	for _, c := range caches {
		path := c.path()
		if _, err := os.Stat(path); err == nil && c.downloads {
			continue
		}
		if !filepath.IsAbs(path) || !canWrite(path) {
			vars = append(vars, c.variable+"="+filepath.Join(folder, strings.TrimPrefix(c.name, "~/.")))
		}
	}
	return vars
}

// path is relative if the user has no home folder.
func (c cache) path() string {
	base, _ := os.UserCacheDir()
	name, inHome := strings.CutPrefix(c.name, "~/")
	if inHome {
		base, _ = os.UserHomeDir()
	}
	return cmp.Or(os.Getenv(c.variable), filepath.Join(base, name))
}

// CanWrite reports whether this process can make files in a folder, which need not
// exist yet. It tries, because a sandbox does not show in the folder's permissions.
func CanWrite(folder string) bool {
	probe, err := os.CreateTemp(folder, ".omx-probe-")
	if err == nil {
		probe.Close()
		return os.Remove(probe.Name()) == nil
	}
	parent := filepath.Dir(folder)
	return errors.Is(err, fs.ErrNotExist) && parent != folder && CanWrite(parent)
}

// inSandbox reports whether Codex started this process under a sandbox.
func inSandbox() bool {
	if !codex.IsCaller() {
		return false
	}
	home, err := os.UserHomeDir()
	return os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") != "" || (err == nil && !CanWrite(home))
}

const (
	networkFix = "To allow the network, loopback included, start Codex with `-c sandbox_workspace_write.network_access=true`, " +
		"or fetch what is missing outside Codex."
	writeFix = "To allow writing there, start Codex with `--add-dir FOLDER`."
)

func fixFor(denial codex.Denial) string {
	switch {
	case !denial.Network:
		return writeFix
	case !denial.Write:
		return networkFix
	}
	return writeFix + " " + networkFix
}

// sandboxAdvice names the first denial in a failed check's output with its fix, or is "".
func sandboxAdvice(output string) string {
	lower := strings.ToLower(output)
	for _, denial := range codex.Denials() {
		if !containsAny(lower, denial.Words) {
			continue
		}
		for line := range strings.Lines(output) {
			if containsAny(strings.ToLower(line), denial.Words) {
				return "Codex's sandbox denied this, so the code may not be at fault: " + page.Line(line, excerptLineBytes) + "\n" + fixFor(denial)
			}
		}
	}
	return ""
}
