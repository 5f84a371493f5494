package model

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"

	"omx/shared/codex"
)

// codexConfig is the part of Codex's configuration that decides the route.
type codexConfig struct {
	Provider        string              `toml:"model_provider"`
	BaseURL         string              `toml:"openai_base_url"`
	CredentialStore string              `toml:"cli_auth_credentials_store"`
	Servers         map[string]struct{} `toml:"mcp_servers"`
}

// codexRoute returns the route through the Codex at program, unless that is
// bound to fail: it would take many seconds of retries to say so itself.
func codexRoute(program string) (Route, error) {
	program, err := filepath.Abs(program)
	if err != nil {
		return Route{}, err
	}
	home, err := codex.Home()
	if err != nil {
		return Route{}, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	var config codexConfig
	// A project's layer does not count, since Codex is started outside any project.
	for _, layer := range []string{"/etc/codex/config.toml", filepath.Join(home, "config.toml"), "/etc/codex/managed_config.toml"} {
		if _, err := toml.DecodeFile(layer, &config); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Route{}, fmt.Errorf("reading %s: %w", layer, err)
		}
	}
	if !config.mayBeLoggedIn(home) {
		return Route{}, fmt.Errorf("%w: Codex is not logged in; run codex login", ErrUnreachable)
	}
	if codex.IsCaller() && !isWritable(home) {
		return Route{}, fmt.Errorf("%w: Codex cannot start inside its own sandbox", ErrUnreachable)
	}
	return Route{Backend: Codex, program: program, servers: slices.Sorted(maps.Keys(config.Servers))}, nil
}

func (c codexConfig) mayBeLoggedIn(home string) bool {
	ownProvider := (c.Provider != "" && c.Provider != "openai") || c.BaseURL != ""
	inKeyring := c.CredentialStore != "" && c.CredentialStore != "file"
	_, err := os.Stat(filepath.Join(home, "auth.json"))
	return ownProvider || inKeyring || err == nil || variable("CODEX_API_KEY") != ""
}

func isWritable(dir string) bool {
	probe, err := os.MkdirTemp(dir, ".omx-")
	return err == nil && os.Remove(probe) == nil
}
