package codex

// OverrideFlags returns the arguments that give one run of Codex other settings than the
// user's. A setting is "KEY=VALUE", with the value in TOML.
//
// Codex 0.177 marks the flag as deprecated, so this is the only place that spells it.
func OverrideFlags(settings ...string) []string {
	flags := make([]string, 0, 2*len(settings))
	for _, setting := range settings {
		flags = append(flags, "-c", setting)
	}
	return flags
}
