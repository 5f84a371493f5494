// Package agent knows the programs that can be workers: how each is started, with
// which permissions, and what it is told.
package agent

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/userconfig"
)

// Codex is the one agent whose sandbox we can set.
const Codex = "codex"

func builtIn() []string { return []string{Codex, "claude", "gemini"} }

// DrawsInput reports whether an agent type is known to draw its own input line.
func DrawsInput(agentType string) bool { return slices.Contains(builtIn(), agentType) }

// Config is the table [team] of the user's configuration.
type Config struct {
	AllowUnsandboxed bool                   `toml:"allow_unsandboxed_workers"`
	MaxAttempts      int                    `toml:"max_attempts"`
	MaxRestarts      int                    `toml:"max_restarts"`
	ClaimSeconds     int                    `toml:"claim_seconds"`
	CheckSeconds     int                    `toml:"check_seconds"`
	Agents           map[string]AgentConfig `toml:"agents"`
}

// AgentConfig adds an agent, or changes one of the three that are built in.
type AgentConfig struct {
	// Command is the program and its first arguments. What a built-in agent needs
	// follows them, and for any other the prompt.
	Command []string `toml:"command"`
}

// LoadConfig returns the user's settings, with the defaults for those left out.
func LoadConfig() (Config, error) {
	config := Config{MaxAttempts: 3, MaxRestarts: 3, ClaimSeconds: 15 * 60, CheckSeconds: 10 * 60}
	if err := userconfig.Load("team", &config); err != nil {
		return config, err
	}
	if min(config.MaxAttempts, config.ClaimSeconds, config.CheckSeconds) < 1 || config.MaxRestarts < 0 {
		return config, fault.New(fault.Damaged,
			"%s: in [team], max_attempts, claim_seconds and check_seconds must be at least 1, and max_restarts at least 0", configPath())
	}
	return config, nil
}

func configPath() string {
	path, _ := userconfig.Path() // without one, the message only lacks the name
	return path
}

// Program is an agent as it was found on this machine.
type Program struct {
	Type    string   `json:"type"`
	Command []string `json:"command"` // starts with an absolute path
}

// Find returns the program of an agent type, if the caller may start it.
func (c Config) Find(agentType string, caller codex.Caller) (Program, error) {
	commands := make(map[string][]string)
	for _, name := range builtIn() {
		commands[name] = []string{name}
	}
	for name, agent := range c.Agents {
		commands[strings.ToLower(name)] = agent.Command
	}
	command, known := commands[agentType]
	switch {
	case !known:
		return Program{}, fault.New(fault.InvalidInput, "there is no agent type %.40q: choose from %s, or add [team.agents.NAME] to %s",
			agentType, strings.Join(slices.Sorted(maps.Keys(commands)), ", "), configPath())
	case len(command) == 0:
		return Program{}, fault.New(fault.Damaged, "%s: [team.agents.%s] has no command", configPath(), agentType)
	case caller.Sandboxed && agentType != Codex && !c.AllowUnsandboxed:
		return Program{}, fault.New(fault.NotAllowed,
			"a %s worker would run outside this session's sandbox; use codex workers, or have the user set allow_unsandboxed_workers = true under [team] in %s",
			agentType, configPath())
	}
	path, err := exec.LookPath(command[0])
	if err != nil || !filepath.IsAbs(path) {
		return Program{}, fault.New(fault.NotFound, "the program %s of the agent type %s is not on PATH; install it, or give its absolute path as command under [team.agents.%[2]s] in %s",
			command[0], agentType, configPath())
	}
	return Program{agentType, append([]string{path}, command[1:]...)}, nil
}

// TypeOf returns the agent type that a user's word stands for.
func TypeOf(word string) string { return strings.ToLower(strings.TrimSpace(word)) }
