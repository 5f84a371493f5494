package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/proc"
)

// codexStartupTimeout applies to an entry that sets none.
const codexStartupTimeout = 30 * time.Second

// checkServer starts the product's server as registered, and returns the innermost scope
// that registers it, if any. What an untrusted project names is never started.
func (c *checkup) checkServer(ctx context.Context, p product.Product) *scope.Scope {
	if p.Server == nil {
		return nil
	}
	name := p.Server.Name
	var configs []*codexconfig.Config
	var owner, ignored *scope.Scope
	for _, l := range c.layers {
		switch {
		case !l.Config.Has(name):
		case l.Loaded:
			configs, owner = append(configs, l.Config), l.Scope
		default:
			ignored = l.Scope
			c.problem(name, "Codex ignores "+l.ConfigFile.Path+", because the project is not trusted",
				"start codex in "+l.Root+" and answer its question about trust")
		}
	}
	if owner == nil {
		return ignored
	}

	server, err := codexconfig.Lookup(name, configs...)
	switch {
	case err != nil:
		c.problem(name, err.Error(), "correct the entry in "+owner.ConfigFile.Path)
	case server.Disabled():
		c.note(name, "not started: it has enabled = false")
	case server.URL != "":
		c.problem(name, "the name is taken by a remote server", "rename that entry in "+owner.ConfigFile.Path)
	default:
		c.startServer(ctx, p, server, owner.Kind)
	}
	return owner
}

func (c *checkup) startServer(ctx context.Context, p product.Product, server codexconfig.Server, kind string) {
	name, fix := p.Server.Name, setupFix(kind, p.Name)
	if _, err := locate.Installed(p); err != nil {
		fix = "install " + p.Binary + " and " + fix
	}
	tools, err := listTools(ctx, server)
	if err != nil {
		for _, variable := range p.Server.EnvVars {
			if strings.HasSuffix(variable, "_DISABLE_AUTO_START") && slices.Contains(serverEnv(server), variable+"=1") {
				fix = "unset " + variable
			}
		}
		c.problem(name, fmt.Sprintf("%s does not start: %v", server.CommandLine(), err), fix)
		return
	}
	c.pass(name, server.CommandLine()+" serves "+strings.Join(tools, ", "))

	if server.IsUpstream() {
		c.problem(name, "that is upstream oh-my-codex's server, not "+p.Binary, fix)
	} else if missing := server.MissingVars(c.layers.User().Config.WithProviderVars(p)); len(missing) > 0 {
		c.problem(name, "Codex does not pass it "+strings.Join(missing, ", "), fix)
	}
}

// listTools starts a server the way Codex does, and returns the names of its tools.
func listTools(ctx context.Context, server codexconfig.Server) ([]string, error) {
	timeout := codexStartupTimeout
	if server.TimeoutSec != nil {
		timeout = time.Duration(*server.TimeoutSec * float64(time.Second))
	} else if server.TimeoutMS != nil {
		timeout = time.Duration(*server.TimeoutMS * float64(time.Millisecond))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	stderr := proc.Tail{Size: 400}
	cmd := exec.CommandContext(ctx, server.Command, server.Args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = server.Dir, serverEnv(server), &stderr, time.Second

	tools, err := askForTools(cmd)
	switch {
	case err == nil && len(tools) == 0:
		return nil, errors.New("it lists no tools")
	case err == nil:
		return tools, nil
	case ctx.Err() != nil:
		err = fmt.Errorf("no answer within %v", timeout)
	}
	if said := strings.Join(strings.Fields(stderr.String()), " "); said != "" {
		err = fmt.Errorf("%w; it said: %s", err, said)
	}
	return nil, err
}

// serverEnv returns the few variables that Codex passes to a server.
func serverEnv(server codexconfig.Server) []string {
	names := []codexconfig.EnvVar{"HOME", "PATH", "SHELL", "USER", "LOGNAME", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ"}
	if runtime.GOOS == "windows" {
		names = append(names, "PATHEXT", "COMSPEC", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP")
	}
	env := []string{}
	for _, name := range append(names, server.EnvVars...) {
		if value, ok := os.LookupEnv(string(name)); ok {
			env = append(env, string(name)+"="+value)
		}
	}
	for name, value := range server.Env {
		env = append(env, name+"="+value)
	}
	return env
}
