package lsp

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/fault"
	"omx/shared/userconfig"
)

// Config is the code_intel table of the user's configuration, with its defaults.
type Config struct {
	Timeout time.Duration // of one call
	Idle    time.Duration // after which a server is stopped
	Servers []Spec        // the user's own first
}

// LoadConfig reads the configuration.
func LoadConfig() (Config, error) {
	settings := struct {
		Timeout float64         `toml:"timeout_seconds"`
		Idle    float64         `toml:"idle_seconds"`
		Servers map[string]Spec `toml:"servers"`
	}{Timeout: 120, Idle: 600}
	if err := userconfig.Load("code_intel", &settings); err != nil {
		return Config{}, err
	}
	path, _ := userconfig.Path() // a file was read, if anything below is wrong
	const day = 24 * 60 * 60
	isInRange := func(seconds float64) bool { return seconds > 0 && seconds <= day }
	if !isInRange(settings.Timeout) || !isInRange(settings.Idle) {
		return Config{}, fault.New(fault.Damaged, "%s: timeout_seconds and idle_seconds must be above 0 and at most %d", path, day)
	}
	config := Config{Timeout: seconds(settings.Timeout), Idle: seconds(settings.Idle), Servers: builtIn()}
	var own []Spec
	for _, name := range slices.Sorted(maps.Keys(settings.Servers)) {
		spec := settings.Servers[name]
		spec.Name = name
		for i, extension := range spec.Extensions {
			spec.Extensions[i] = "." + strings.ToLower(strings.TrimLeft(extension, "*. "))
		}
		known := slices.IndexFunc(config.Servers, func(s Spec) bool { return strings.EqualFold(s.Name, name) })
		switch {
		case len(spec.Command) == 0, known < 0 && len(spec.Extensions) == 0:
			return Config{}, fault.New(fault.Damaged, "%s: code_intel.servers.%s needs a command and extensions", path, name)
		case !filepath.IsAbs(spec.Command[0]) && filepath.Base(spec.Command[0]) != spec.Command[0]:
			return Config{}, fault.New(fault.Damaged, "%s: the command of code_intel.servers.%s must be a name on PATH or an absolute path", path, name)
		case known >= 0:
			config.Servers[known].override(spec)
		default:
			spec.Install = "correct code_intel.servers." + name + " in " + path
			own = append(own, spec)
		}
	}
	config.Servers = append(own, config.Servers...)
	return config, nil
}

// override changes how a built-in server starts, and keeps its adapter.
func (s *Spec) override(user Spec) {
	s.Command, s.LanguageID, s.Version, s.projectFolders = user.Command, user.LanguageID, nil, nil
	if user.Extensions != nil {
		s.Extensions = user.Extensions
	}
	if user.RootFiles != nil {
		s.RootFiles = user.RootFiles
	}
}

// For returns the servers for a file, the preferred one first.
func (c Config) For(path string) []*Spec {
	var specs []*Spec
	path = source.TypedName(path)
	for i := range c.Servers {
		if c.Servers[i].Serves(path) {
			specs = append(specs, &c.Servers[i])
		}
	}
	return specs
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }
