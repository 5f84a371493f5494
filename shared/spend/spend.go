// Package spend records the tokens of the model calls that our own programs
// make, which Codex's logs do not have.
package spend

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"omx/shared/codex"
	"omx/shared/jsonl"
	"omx/shared/userdir"
)

// Call is one answered request. It holds no text of the user's.
type Call struct {
	Tool    string `json:"tool"` // "explore" or "sparkshell"
	Model   string `json:"model"`
	Project string `json:"project"` // the project's root, or any folder in it
	Input   int64  `json:"input"`   // includes Cached
	Cached  int64  `json:"cached"`
	Output  int64  `json:"output"`

	// Record fills these in.
	Time    time.Time `json:"time"`
	Session string    `json:"session,omitempty"` // the Codex session that ran the tool, if one did
}

// paths lists the files of calls, the preferred one first. Codex's sandbox can write only the temp folder.
func paths() []string {
	const name = "model-calls-v1.jsonl"
	temp := filepath.Join(os.TempDir(), "omx-"+strconv.Itoa(os.Geteuid()), name)
	if folder, err := userdir.State("usage"); err == nil {
		return []string{filepath.Join(folder, name), temp}
	}
	return []string{temp}
}

// Record notes a call where it can. A count is never worth failing the work for.
func Record(call Call) {
	call.Time = time.Now().UTC()
	if call.Session == "" {
		call.Session = codex.SessionID()
	}
	for _, path := range paths() {
		if jsonl.Append(path, call) == nil {
			return
		}
	}
}

// Calls returns every recorded call.
func Calls() (all []Call, problem error) {
	for _, path := range paths() {
		calls, err := jsonl.ReadAll[Call](path)
		all, problem = append(all, calls...), errors.Join(problem, err)
	}
	return all, problem
}
