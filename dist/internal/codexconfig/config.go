// Package codexconfig reads Codex's config.toml, and adds and removes our servers in it.
//
// The entries carry no marker, because Codex drops every comment under mcp_servers when it
// edits that table itself. An entry is ours by its name and the program that it runs.
package codexconfig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"omx/dist/internal/product"
	"omx/dist/internal/tomledit"
)

const serversKey = "mcp_servers"

// Config is one config.toml.
type Config struct {
	text    string
	meta    toml.MetaData
	servers map[string]toml.Primitive

	projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	providers     map[string]provider
	fallbackNames []string
	docLimit      int
	hooks         struct {
		State map[string]HookState `toml:"state"`
	}
	features struct {
		Hooks *bool `toml:"hooks"`
	}
}

// Server is the part of an mcp_servers entry that decides how it starts.
type Server struct {
	Command    string            `toml:"command"`
	Args       []string          `toml:"args"`
	URL        string            `toml:"url"`
	Dir        string            `toml:"cwd"`
	Env        map[string]string `toml:"env"`
	EnvVars    []EnvVar          `toml:"env_vars"`
	Enabled    *bool             `toml:"enabled"`
	TimeoutSec *float64          `toml:"startup_timeout_sec"`
	TimeoutMS  *float64          `toml:"startup_timeout_ms"`
}

// EnvVar is the name of a variable that Codex forwards.
type EnvVar string

// UnmarshalTOML accepts both of Codex's spellings: "NAME" and {name = "NAME", ...}.
func (v *EnvVar) UnmarshalTOML(value any) error {
	if table, ok := value.(map[string]any); ok {
		value = table["name"]
	}
	name, ok := value.(string)
	if !ok {
		return fmt.Errorf("%v is not a variable's name", value)
	}
	*v = EnvVar(name)
	return nil
}

// Parse reads and validates the text of a config.toml.
func Parse(text string) (*Config, error) {
	if _, err := tomledit.Parse(text); err != nil { // first, for its limit on nesting
		return nil, err
	}
	var top map[string]toml.Primitive
	meta, err := toml.Decode(text, &top)
	if err != nil {
		return nil, err
	}
	c := &Config{text: text, meta: meta}
	// Keys are looked up in a map because struct fields would match in any letter case.
	fields := map[string]any{
		serversKey:                       &c.servers,
		"hooks":                          &c.hooks,
		"features":                       &c.features,
		"model_providers":                &c.providers,
		"projects":                       &c.projects,
		"project_doc_fallback_filenames": &c.fallbackNames,
		"project_doc_max_bytes":          &c.docLimit,
	}
	for key, field := range fields {
		if value, ok := top[key]; ok {
			if err := meta.PrimitiveDecode(value, field); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// String returns the text as edited so far.
func (c *Config) String() string { return c.text }

// TrustLevel returns what the user has said about a project folder, or "" if nothing.
func (c *Config) TrustLevel(dir string) string { return c.projects[dir].TrustLevel }

// FallbackNames returns the files that Codex reads in a project that has no AGENTS.md.
func (c *Config) FallbackNames() []string { return c.fallbackNames }

// DocLimit returns how many bytes of a project's instructions Codex is told to read, or 0 if unset.
func (c *Config) DocLimit() int { return c.docLimit }

// Has reports whether there is an entry for the named server.
func (c *Config) Has(name string) bool {
	_, ok := c.servers[name]
	return ok
}

// Lookup returns a server as Codex sees it, later layers overriding earlier ones key by key.
func Lookup(name string, layers ...*Config) (Server, error) {
	var server Server
	for _, layer := range layers {
		if !layer.Has(name) {
			continue
		}
		if err := layer.meta.PrimitiveDecode(layer.servers[name], &server); err != nil {
			return Server{}, err
		}
	}
	return server, nil
}

// Disabled reports whether the user has switched the server off.
func (s Server) Disabled() bool { return s.Enabled != nil && !*s.Enabled }

// Runs reports whether the entry starts the product's binary, wherever that is installed.
func (s Server) Runs(p product.Product) bool {
	return strings.TrimSuffix(filepath.Base(s.Command), ".exe") == p.Binary
}

// IsUpstream reports whether the entry starts one of oh-my-codex's Node servers.
func (s Server) IsUpstream() bool {
	return slices.ContainsFunc(s.Args, func(arg string) bool {
		return strings.Contains(arg, "oh-my-codex") || strings.HasSuffix(arg, "-server.js")
	})
}

// CommandLine returns the program and its arguments, for a report.
func (s Server) CommandLine() string {
	return strings.Join(append([]string{s.Command}, s.Args...), " ")
}

// MissingVars returns the variables that the product reads and the entry does not forward.
func (s Server) MissingVars(p product.Product) []string {
	return slices.DeleteFunc(slices.Clone(p.Server.EnvVars), func(name string) bool {
		return slices.Contains(s.EnvVars, EnvVar(name))
	})
}
