// Package codex holds all that we assume about Codex CLI.
package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Home returns the folder of Codex's configuration and sessions.
func Home() (string, error) {
	if home := os.Getenv("CODEX_HOME"); home != "" {
		return filepath.Abs(home)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("finding Codex's folder: %w; set CODEX_HOME", err)
	}
	return filepath.Join(home, ".codex"), nil
}

// IsPluginCache reports whether the real path dir lies where Codex unpacks plugins, and
// starts those of their servers that ask for it. A server is seldom told of CODEX_HOME,
// so Codex's config.toml marks the place too.
func IsPluginCache(dir string) bool {
	above, _, found := strings.Cut(filepath.ToSlash(dir)+"/", "/plugins/cache/")
	if !found {
		return false
	}
	home, _ := Home()
	realHome, _ := filepath.EvalSymlinks(home)
	config, _ := os.ReadFile(filepath.Join(above, "config.toml"))
	return filepath.ToSlash(realHome) == above || strings.Contains(string(config), "[plugins.")
}

// SessionID returns the session that started this process as a shell command,
// or "" if Codex did not. MCP servers learn it from each call instead.
func SessionID() string { return os.Getenv("CODEX_SESSION_ID") }

// IsCaller reports whether Codex started this process as a shell command.
func IsCaller() bool { return SessionID() != "" || os.Getenv("CODEX_THREAD_ID") != "" }
