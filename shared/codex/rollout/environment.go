package rollout

import "github.com/tidwall/gjson"

// IsRemote reports whether the thread has an executor other than the machine that
// Codex runs on. It goes by the latest record that lists them in the last [LookBack] bytes.
func IsRemote(path string) bool {
	for record, err := range Backward(path, LookBack) {
		if err != nil {
			break
		}
		if !record.is("world_state") {
			continue
		}
		executors := gjson.GetBytes(record.rest, "state.environments.environments")
		for name, executor := range executors.ForEach {
			if name.Str != "local" && executor.IsObject() { // null removes one
				return true
			}
		}
		if executors.Exists() {
			break
		}
	}
	return false
}
