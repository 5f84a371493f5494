package model

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"omx/shared/codex"
	"omx/shared/userconfig"
)

// Backend is a way to reach a model.
type Backend string

// The backends. Auto stands for the user's choice.
const (
	Auto  Backend = ""
	Codex Backend = "codex"
	API   Backend = "api"
)

// BackendVar names the backend. It overrides `[model] backend` in the user's config.
const BackendVar = "OMX_MODEL_BACKEND"

// ErrUnreachable is in the chain of Choose's error when nothing is set wrongly,
// but there is no model to ask here.
var ErrUnreachable = errors.New("no model can be reached")

// Route is a backend that is ready to be asked.
type Route struct {
	Backend Backend

	program string   // Codex's path
	servers []string // the MCP servers that Codex would start
}

// Choose returns the route for a backend. It starts nothing and sends nothing.
// program names Codex's binary; if it is empty, PATH is searched.
func Choose(backend Backend, program string) (Route, error) {
	if os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") == "1" {
		return Route{}, fmt.Errorf("%w: Codex's sandbox has no network", ErrUnreachable)
	}
	if backend == Auto {
		var err error
		backend, err = usersBackend()
		if err != nil {
			return Route{}, err
		}
	}
	if backend == API {
		if variable("OPENAI_API_KEY") == "" && variable("OPENAI_BASE_URL") == "" {
			return Route{}, errors.New("the api backend needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server without keys")
		}
		return Route{Backend: API}, nil
	}
	path, err := codex.NativeProgram()
	if program != "" {
		path, err = exec.LookPath(program)
	}
	if err != nil {
		return Route{}, fmt.Errorf("%w: %s is not installed", ErrUnreachable, cmp.Or(program, "codex"))
	}
	return codexRoute(path)
}

// usersBackend is Codex unless the user has said otherwise: a key that happens
// to be in the environment is not consent.
func usersBackend() (Backend, error) {
	name, source := variable(BackendVar), BackendVar
	if name == "" {
		var settings struct {
			Backend string `toml:"backend"`
		}
		if err := userconfig.Load("model", &settings); err != nil {
			return Auto, err
		}
		path, _ := userconfig.Path()
		name, source = settings.Backend, "[model] backend in "+path
	}
	switch backend := Backend(strings.ToLower(strings.TrimSpace(name))); backend {
	case Auto, "auto", Codex:
		return Codex, nil
	case API:
		return API, nil
	}
	return Auto, fmt.Errorf("%s must be codex or api, not %q", source, name)
}
