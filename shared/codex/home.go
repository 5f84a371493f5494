// Package codex holds all that we assume about Codex CLI.
package codex

import (
	"fmt"
	"os"
	"path/filepath"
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

// SessionID returns the session that started this process as a shell command,
// or "" if Codex did not. MCP servers learn it from each call instead.
func SessionID() string { return os.Getenv("CODEX_SESSION_ID") }

// IsCaller reports whether Codex started this process as a shell command.
func IsCaller() bool { return SessionID() != "" || os.Getenv("CODEX_THREAD_ID") != "" }
