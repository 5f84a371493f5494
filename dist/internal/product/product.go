// Package product is the table of programs that omx fronts. Dispatch, setup and doctor
// are all driven by it, so a new product is one more file, listed in [All].
package product

import (
	"fmt"
	"slices"
	"strings"
)

// Product is one binary of the toolkit.
type Product struct {
	Name     string    // as given to --only and to mcp-serve
	Binary   string    // file name, without ".exe"
	Module   string    // its folder in a checkout
	Override string    // the variable that names another binary to use
	Commands []Command // the subcommands of omx that lead to it
	Server   *Server   // nil for a product that serves no MCP tools
	Programs []Program // the outside programs that it runs
	Briefs   bool      // its "brief" command prints its part of the session briefing, or nothing

	// StatusRow labels the lines that its "glance" command prints in "omx status". It is empty if there is no such command.
	StatusRow string

	// Guidance is its line in AGENTS.md: when to act, and an example call. "{command}" stands
	// for its binary. Codex sends the line with every request, so keep it short.
	Guidance             string
	GuidanceWithoutHooks string // takes its place, if set, when no hook does the work
	Skill                string // the name of the skill that comes with it, if any
}

// Command is a subcommand of omx that a product's binary carries out.
type Command struct {
	Name  string
	Usage string
	Args  []string // put before the caller's arguments
}

// Server is how Codex starts a product as an MCP server.
type Server struct {
	Name           string // the key under mcp_servers
	Args           []string
	StartupTimeout int      // seconds
	EnvVars        []string // Codex withholds nearly every variable that is not listed
	StartsCodex    bool     // so it also needs the variables of the user's model providers
}

// Program is an outside program that a product runs.
type Program struct {
	Name     string
	Purpose  string // completes "needed ..."
	Install  string // how to get it
	Optional bool   // the product does less without it, but works
}

// All returns every product, in the order in which reports list them.
func All() []Product {
	return []Product{sparkshell(), state(), memory(), runtime(), codeIntel(), explore(), trace(), team()}
}

// serverVars returns the variables that every server reads, followed by its own.
func serverVars(own ...string) []string {
	return append([]string{"OMX_MCP_WORKDIR_ROOTS", "OMX_MCP_SERVER_DISABLE_AUTO_START"}, own...)
}

// modelVars is serverVars for a server that has to reach a model, also behind a proxy.
func modelVars(own ...string) []string {
	return append(serverVars(own...),
		"CODEX_HOME", "XDG_CONFIG_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL", "SSL_CERT_FILE", "CODEX_CA_CERTIFICATE",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
}

// Package returns the product's main package, relative to the root of a checkout.
func (p Product) Package() string {
	return "./" + p.Module + "/cmd/" + p.Binary
}

// Named returns the product that goes by name, which may also be that of its binary, its server or a command.
func Named(name string) (Product, error) {
	var known []string
	for _, p := range All() {
		isCommand := slices.ContainsFunc(p.Commands, func(c Command) bool { return c.Name == name })
		if name == p.Name || name == p.Binary || isCommand || (p.Server != nil && name == p.Server.Name) {
			return p, nil
		}
		known = append(known, p.Name)
	}
	return Product{}, fmt.Errorf("unknown product %q: choose from %s", name, strings.Join(known, ", "))
}

// Select returns the named products in table order, or all of them when there are no names.
func Select(names []string) ([]Product, error) {
	if len(names) == 0 {
		return All(), nil
	}
	wanted := make(map[string]bool)
	for _, name := range names {
		p, err := Named(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		wanted[p.Name] = true
	}
	return slices.DeleteFunc(All(), func(p Product) bool { return !wanted[p.Name] }), nil
}

const commandSlot = "{command}"

// Fill puts the shell word that starts a product's binary into its guidance or skill.
func Fill(text, command string) string {
	return strings.ReplaceAll(text, commandSlot, command)
}

// CommandIn returns the shell word that [Fill] put into the product's guidance, if it put one.
func (p Product) CommandIn(advice string) (string, bool) {
	for _, guidance := range []string{p.Guidance, p.GuidanceWithoutHooks} {
		before, after, hasSlot := strings.Cut(guidance, commandSlot)
		rest, hasPrefix := strings.CutPrefix(advice, before)
		command, hasSuffix := strings.CutSuffix(rest, after)
		if hasSlot && hasPrefix && hasSuffix {
			return command, true
		}
	}
	return "", false
}
