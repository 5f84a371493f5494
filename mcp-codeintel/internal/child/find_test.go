//go:build unix

package child

import (
	"testing"

	"omx/shared/testenv"
)

func TestEachSystemFindsTheProjectsPython(t *testing.T) {
	env := testenv.New(t)
	wanted := map[string]string{"linux": ".venv/bin/python3", "windows": ".venv/Scripts/python"}
	for _, path := range wanted {
		env.Write(path, "#!/bin/sh\n")
	}
	env.Write("app/.venv/bin/other", "#!/bin/sh\n")
	for system, want := range wanted {
		if got, _ := findPython(system, env.Path("app"), env.Project); got != env.Path(want) {
			t.Errorf("%s: got %s, want %s", system, got, want)
		}
	}
}
