//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/mcp-team/internal/team"
	"omx/runtimecore/engine"
	"omx/runtimecore/store"
	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

// frozen installs the job in testdata/VERSION, whose project was /home/user/shop, with its repository.
func frozen(t *testing.T, version string) *rig {
	r := newRig(t, "")
	r.Project = filepath.Join(r.Home, "shop")
	testenv.Must(t, os.Mkdir(r.Project, 0o755))
	r.Run("git", "init", "-q", "-b", "main")
	load := r.Command("git", "fast-import", "--quiet")
	load.Stdin = strings.NewReader(r.Read(must(filepath.Abs("testdata/" + version + "/repository.fast-export"))))
	testenv.Must(t, load.Run())
	r.Run("git", "reset", "-q", "--hard")

	folder := must(filepath.Glob("testdata/" + version + "/omx-*"))[0]
	r.id = filepath.Base(folder)
	installed := filepath.Join(r.Home, ".local/state/omx/teams", r.id)
	testenv.Must(t, os.CopyFS(installed, os.DirFS(folder)))
	r.Write(installed+"/launch.json", strings.ReplaceAll(r.Read(installed+"/launch.json"), "/home/user/shop", r.Project))
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wantAsFrozen checks that an operation still gives each item that it gave then, with each of its fields.
func (r *rig) wantAsFrozen(path, operation, list, key string) {
	r.t.Helper()
	type answer struct {
		Data *jsondoc.Object `json:"data"`
	}
	items := func(text string) []*jsondoc.Object {
		return decode[[]*jsondoc.Object](r.t, string(decode[answer](r.t, text).Data.Get(list)))
	}
	present := make(map[string]*jsondoc.Object)
	for _, item := range items(r.team("api", operation, "--input", `{"team_name":"shop"}`)) {
		present[item.Text(key)] = item
	}
	for _, item := range items(r.Read(must(filepath.Abs(path)))) {
		for name, value := range item.All() {
			if now := present[item.Text(key)]; now == nil || !jsondoc.Equal(now.Get(name), value) {
				r.t.Errorf("%s has lost %s of %s", operation, name, item.Value())
			}
		}
	}
}

func TestFrozenJobsOpenWhole(t *testing.T) {
	t.Parallel()
	stored := make(map[string]bool)
	for _, version := range []string{"v1", "v2"} {
		r := frozen(t, version)
		testenv.Want(t, r.team("verify", "shop"), "The log is whole")
		r.wantAsFrozen("testdata/"+version+"/tasks.json", "list-tasks", "tasks", "id")
		r.wantAsFrozen("testdata/"+version+"/events.json", "read-events", "events", "event_id")
		testenv.Want(t, r.team("status", "shop"), `"status":"failed"`, `"completed":1`, `"conflicts":["README"]`, `"integrated":false`)
		testenv.Want(t, r.team("integrate", "shop"), `"integrated":true`)
		testenv.Want(t, r.Read("README")+r.Read("new.txt"), "left\nnew\n")
		testenv.Want(t, r.team("cleanup", "shop"), "/kept-")
		_, err := r.job().Store.Replay(func(entry store.Entry, _ *team.State) error {
			stored[entry.Type] = true
			return nil
		})
		testenv.Must(t, err)
	}
	for name := range team.Machine().Events {
		if _, isEngines := engine.Events()[name]; !stored[name] && !isEngines {
			t.Errorf("no frozen job has the event %s", name)
		}
	}
}
