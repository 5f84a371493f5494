package userconfig

// Automatic is the [automatic] table: a switch for each thing that happens unasked.
type Automatic struct {
	Digests    bool `toml:"digests"`     // put sparkshell in front of tests, builds and linters
	Waiting    bool `toml:"waiting"`     // hold a request while the model only waits for a command
	Goals      bool `toml:"goals"`       // send the model back while its goal is open
	Modes      bool `toml:"modes"`       // send the model back while a workflow mode is active
	EditErrors bool `toml:"edit_errors"` // report the errors that a patch introduced
	Briefing   bool `toml:"briefing"`    // brief sessions and subagents on the project's notes
	HandOver   bool `toml:"hand_over"`   // say what was under way before a compaction or a new session
}

// LoadAutomatic returns the switches. Each is on unless the user has turned it off.
func LoadAutomatic() (Automatic, error) {
	on := Automatic{Digests: true, Waiting: true, Goals: true, Modes: true, EditErrors: true, Briefing: true, HandOver: true}
	err := Load("automatic", &on)
	return on, err
}
