//go:build unix

package hook

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"omx/shared/proc"
	"omx/shared/testenv"
)

// Whatever the event and the rollout hold, the hook says nothing, or puts the
// wrapper into the very command that it was given.
func FuzzPreToolUse(f *testing.F) {
	env := testenv.New(f)
	wrapper := filepath.Join(env.Bin, "omx-sparkshell")
	env.Write(wrapper, "#!/bin/sh\n")
	f.Setenv("HOME", env.Home)
	f.Setenv("CODEX_HOME", env.CodexHome)
	f.Setenv("OMX_SPARKSHELL_BIN", wrapper)
	const turn = `{"type":"turn_context","payload":{"cwd":"/","permission_profile":{"type":"managed","file_system":{"type":"restricted",` +
		`"entries":[{"path":{"type":"special","value":{"kind":"root"}},"access":"read"}]}}}}`
	f.Add(`"tool_name":"Bash","tool_input":{"command":"go test './a b'\n"}`, turn)
	f.Add(`"tool_name":"Bash","session_id":"a","tool_input":{"command":"# why\nnpm test"}`, told("aa"))
	unwrap := strings.NewReplacer(proc.Quote(wrapper)+" -- ", "", "env ", "")
	f.Fuzz(func(t *testing.T, fields, rollout string) {
		path := env.Path("rollout")
		testenv.Must(t, os.WriteFile(path, []byte(rollout), 0o600))
		if tag := tagInContext(path); !strings.Contains(rollout, tag) {
			t.Errorf("the tag %q is not in the rollout", tag)
		}
		payload := `{"cwd":"` + env.Project + `","transcript_path":"` + path + `",` + fields + `}`
		var out bytes.Buffer
		err := All()[0].Run(t.Context(), strings.NewReader(payload), &out)
		if err != nil && strings.HasPrefix(err.Error(), "internal error") {
			t.Fatal(err)
		}
		if out.Len() == 0 {
			return
		}
		var e event
		var r reply
		testenv.Must(t, err, json.Unmarshal([]byte(payload), &e), json.Unmarshal(out.Bytes(), &r))
		if unwrap.Replace(r.Output.Rewrite.Command) != unwrap.Replace(e.Input.Command) {
			t.Errorf("%q became %q", e.Input.Command, r.Output.Rewrite.Command)
		}
	})
}
