package codexconfig

// HookState is what the user has told Codex about one hook.
type HookState struct {
	TrustedHash string `toml:"trusted_hash"`
	Enabled     *bool  `toml:"enabled"`
}

// Disabled reports whether the user has switched the hook off.
func (s HookState) Disabled() bool { return s.Enabled != nil && !*s.Enabled }

// HookState returns the record under the first of the keys that has one.
func (c *Config) HookState(keys ...string) HookState {
	for _, key := range keys {
		if state, ok := c.hooks.State[key]; ok {
			return state
		}
	}
	return HookState{}
}

// HooksOff reports whether the file switches all hooks off.
func (c *Config) HooksOff() bool { return c.features.Hooks != nil && !*c.features.Hooks }
