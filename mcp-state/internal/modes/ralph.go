package modes

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

// ralph is the one mode whose fields have rules.
const ralph = "ralph"

type ralphPhase struct {
	name     string
	aliases  []string
	terminal bool
}

var ralphPhases = []ralphPhase{
	{"starting", []string{"start", "started"}, false},
	{"executing", []string{"execution", "execute"}, false},
	{"verifying", []string{"verify", "verification"}, false},
	{"fixing", []string{"fix"}, false},
	{"complete", []string{"completed"}, true},
	{"failed", []string{"fail", "error"}, true},
	{"cancelled", []string{"cancel"}, true},
}

// checkRalph validates a merged state, and fills in what it leaves out.
func checkRalph(state *jsondoc.Object, patches []*jsondoc.Object, now string) error {
	fill := func(key, value string) {
		if old := state.Get(key); old == nil || old.Kind() == 'n' {
			state.Set(key, jsontext.Value(value))
		}
	}
	active := state.IsTrue("active")
	if active {
		fill("iteration", "0")
		fill("max_iterations", "50")
		fill("current_phase", `"starting"`)
		fill("started_at", strconv.Quote(now))
		if given(patches, "completed_at") == nil {
			state.Delete("completed_at") // an earlier run's
		}
	}
	if given(patches, "current_phase") != nil {
		state.Delete("ralph_phase_normalized_from")
	}
	phase, err := normalizePhase(state)
	if err != nil {
		return err
	}
	if phase.terminal && active {
		return fault.New(fault.InvalidInput, "ralph cannot be active in the phase %s; send active:false with it, or another current_phase", phase.name)
	}
	if phase.terminal {
		fill("completed_at", strconv.Quote(now))
	}
	return errors.Join(
		checkCount(state, "iteration", 0), checkCount(state, "max_iterations", 1),
		checkTime(state, "started_at"), checkTime(state, "completed_at"),
	)
}

func normalizePhase(state *jsondoc.Object) (ralphPhase, error) {
	value := state.Get("current_phase")
	if value == nil || value.Kind() == 'n' {
		return ralphPhase{}, nil
	}
	original := state.Text("current_phase")
	word := strings.ToLower(strings.TrimSpace(original))
	var names []string
	for _, phase := range ralphPhases {
		isAlias := slices.Contains(phase.aliases, word)
		if isAlias {
			state.SetText("ralph_phase_normalized_from", original)
		}
		if isAlias || word == phase.name {
			state.SetText("current_phase", phase.name)
			return phase, nil
		}
		names = append(names, phase.name)
	}
	return ralphPhase{}, fault.New(fault.InvalidInput, "ralph's current_phase must be one of %s, not %.80s", strings.Join(names, ", "), value)
}

func checkCount(state *jsondoc.Object, key string, least float64) error {
	value := state.Get(key)
	if value == nil || value.Kind() == 'n' {
		return nil
	}
	if count, err := strconv.ParseFloat(string(value), 64); err != nil || count < least || count != math.Trunc(count) {
		return fault.New(fault.InvalidInput, "ralph's %s must be an integer of at least %v, not %.80s", key, least, value)
	}
	return nil
}

func checkTime(state *jsondoc.Object, key string) error {
	value := state.Get(key)
	if value == nil || value.Kind() == 'n' {
		return nil
	}
	if _, ok := eventlog.ParseTime(strings.TrimSpace(state.Text(key)), time.UTC); ok {
		return nil
	}
	return fault.New(fault.InvalidInput, "ralph's %s must be an ISO 8601 time such as 2027-01-02T15:04:05Z, not %.80s", key, value)
}

// ensureRalphProgress makes the empty progress file that upstream's ralph prompts
// expect beside the state.
func ensureRalphProgress(data *safefile.Dir, scope string) error {
	name := path.Join(folderOf(scope), "ralph-progress.json")
	if _, err := data.Root().Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	const empty = `{
  "schema_version": 2,
  "created_at": %[1]q,
  "updated_at": %[1]q,
  "entries": [],
  "visual_feedback": []
}
`
	return data.Replace(name, fmt.Appendf(nil, empty, eventlog.FormatTime(time.Now())), 0o644)
}
