package codexconfig

import (
	"maps"
	"slices"

	"omx/dist/internal/product"
)

// provider is the part of a model_providers entry that names variables.
type provider struct {
	KeyVar     string            `toml:"env_key"`
	HeaderVars map[string]string `toml:"env_http_headers"`
}

// WithProviderVars returns the product with a server that also gets the variables by which
// this file's model providers log in, if it starts Codex. A profile can pick any of them.
func (c *Config) WithProviderVars(p product.Product) product.Product {
	if p.Server == nil || !p.Server.StartsCodex {
		return p
	}
	var names []string
	for _, entry := range c.providers {
		names = slices.AppendSeq(append(names, entry.KeyVar), maps.Values(entry.HeaderVars))
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" || slices.Contains(p.Server.EnvVars, name) })
	server := *p.Server
	server.EnvVars = slices.Concat(server.EnvVars, names)
	p.Server = &server
	return p
}
