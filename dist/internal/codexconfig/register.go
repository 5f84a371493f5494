package codexconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"omx/dist/internal/product"
	"omx/dist/internal/tomledit"
)

// Registration is what has to be remembered in order to undo [Config.Register].
type Registration struct {
	Command string `json:"command"`
	// Replaced holds, for an entry that ran another program, each key that we
	// manage as it was written; "" for one that was absent.
	Replaced map[string]string `json:"replaced,omitempty"`
}

// Outcome says what an edit did to a server's entry.
type Outcome string

// The outcomes.
const (
	Added     Outcome = "added"
	Updated   Outcome = "updated"
	Replaced  Outcome = "replaced"
	Removed   Outcome = "removed"
	Restored  Outcome = "restored"
	Unchanged Outcome = "unchanged"
	Foreign   Outcome = "kept" // the entry is not ours
	Absent    Outcome = "absent"
)

// A setting is a key of a server's entry and its value in TOML.
type setting struct{ key, value string }

// Register makes the product's entry run command, and updates record to match.
// The user's own settings on the entry stay, also when it ran another program.
func (c *Config) Register(p product.Product, command string, record *Registration) (Outcome, error) {
	name := p.Server.Name
	old, doc, err := c.open(name)
	if err != nil {
		return "", err
	}
	if old.URL != "" {
		return "", fmt.Errorf("%s is already a remote server's name: rename that entry, or leave %s out with --only", name, p.Name)
	}

	outcome := Updated
	switch {
	case !c.Has(name):
		outcome, record.Replaced = Added, nil
	case !record.owns(old, p) && old.Command != command:
		outcome, record.Replaced = Replaced, make(map[string]string)
		for _, key := range []string{"command", "args", "env_vars", "startup_timeout_sec"} {
			record.Replaced[key] = doc.Get(serversKey, name, key)
		}
	}
	record.Command = command

	var changes []setting
	if old.Command != command {
		changes = append(changes, setting{"command", literal(command)})
	}
	args := p.Server.Args
	keepsArgs := outcome == Updated && len(old.Args) >= len(args) && slices.Equal(old.Args[:len(args)], args)
	if !keepsArgs && !slices.Equal(old.Args, args) {
		changes = append(changes, setting{"args", literal(append([]string{}, args...))})
	}
	if missing := old.MissingVars(p); len(missing) > 0 {
		list := literal(missing)
		if len(old.EnvVars) > 0 {
			list = strings.TrimSuffix(list, "]") + ", " + strings.TrimPrefix(doc.Get(serversKey, name, "env_vars"), "[")
		}
		changes = append(changes, setting{"env_vars", list})
	}
	if old.TimeoutSec == nil && old.TimeoutMS == nil {
		changes = append(changes, setting{"startup_timeout_sec", literal(p.Server.StartupTimeout)})
	}
	if len(changes) == 0 {
		return Unchanged, nil
	}

	if err := c.apply(doc, name, changes); err != nil {
		return "", err
	}
	if now, err := Lookup(name, c); err != nil || now.Command != command {
		return "", fmt.Errorf("%s.%s cannot be set: check that both are plain tables", serversKey, name)
	}
	return outcome, nil
}

// Unregister removes the product's entry, or puts back the one that it replaced.
func (c *Config) Unregister(p product.Product, record Registration) (Outcome, error) {
	name := p.Server.Name
	old, doc, err := c.open(name)
	switch {
	case err != nil:
		return "", err
	case !c.Has(name):
		return Absent, nil
	case !record.owns(old, p):
		return Foreign, nil
	case len(record.Replaced) == 0:
		if err := doc.Delete(serversKey, name); err != nil {
			return "", err
		}
		return Removed, c.apply(doc, name, nil)
	}
	var changes []setting
	for _, key := range slices.Sorted(maps.Keys(record.Replaced)) {
		changes = append(changes, setting{key, record.Replaced[key]})
	}
	return Restored, c.apply(doc, name, changes)
}

// owns allows for a binary of another name, which an override variable can bring in.
func (r Registration) owns(server Server, p product.Product) bool {
	return server.Runs(p) || (r.Command != "" && r.Command == server.Command)
}

func (c *Config) open(name string) (Server, *tomledit.Document, error) {
	server, err := Lookup(name, c)
	if err != nil {
		return Server{}, nil, err
	}
	doc, err := tomledit.Parse(c.text)
	return server, doc, err
}

// apply makes the changes, where an empty value deletes its key, and adopts the result if it is valid.
func (c *Config) apply(doc *tomledit.Document, name string, changes []setting) error {
	for _, change := range changes {
		var err error
		if path := []string{serversKey, name, change.key}; change.value == "" {
			err = doc.Delete(path...)
		} else {
			err = doc.Set(path, change.value)
		}
		if err != nil {
			return err
		}
	}
	edited, err := Parse(doc.String())
	if err != nil {
		return fmt.Errorf("editing %s.%s would leave the file invalid: %w", serversKey, name, err)
	}
	*c = *edited
	return nil
}

// literal writes a value in TOML.
func literal[T string | int | []string](value T) string {
	pair, _ := toml.Marshal(map[string]T{"v": value}) // these types always encode
	return strings.TrimSpace(strings.TrimPrefix(string(pair), "v ="))
}
