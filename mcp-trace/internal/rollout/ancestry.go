package rollout

import "github.com/tidwall/gjson"

// copyPause is a gap, in milliseconds, that writing out a copied history never has.
const copyPause = 1000

// ancestry tells the history that a fork or subagent copied from its own.
type ancestry struct {
	thread   string
	began    int64
	forked   bool
	firstOwn int64 // newer logs give the ordinal of the first own line
	copying  bool  // older logs show only the parent's session_meta, where the copy starts
	datedIDs bool  // the copy has turn ids that sort by time
}

// isCopy must see every line that matters, in order.
func (a *ancestry) isCopy(ordinal int64, kind string, payload gjson.Result, previous, now int64) bool {
	if a.firstOwn > 0 && ordinal >= 0 {
		return ordinal < a.firstOwn
	}
	if (a.forked || a.copying) && now < a.began {
		return true
	}
	if !a.copying {
		return false
	}
	// The copied lines carry the time of the copy, but turn ids keep their own.
	if kind == "task_started" || kind == "turn_started" {
		if id := payload.Get("turn_id").Str; isDatedID(id) && isDatedID(a.thread) {
			a.datedIDs, a.copying = true, id < a.thread
			return a.copying
		}
	}
	if !a.datedIDs && now-previous > copyPause && now-a.began > copyPause {
		a.copying = false
	}
	return a.copying
}

// isDatedID reports whether id is a version 7 UUID, which starts with its time.
func isDatedID(id string) bool { return len(id) == 36 && id[14] == '7' }
