package rollout

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// copyPause is a gap that writing out a copied history never has.
const copyPause = time.Second

// Meter reads a log from its start. It tells what each request cost, and tells
// the history that a fork or a subagent copied from the thread's own. The zero
// value is ready. Its fields are exported so that a cache can store it and go on later.
type Meter struct {
	Model string    // in use
	Tier  string    // the service tier in use
	Now   time.Time // of the latest record that had a time

	Thread   string
	Began    time.Time
	Begun    bool  // the head has been read
	Forked   bool  // the totals start at another log's
	FirstOwn int64 // newer logs give the ordinal of the first own record
	Copying  bool  // older logs show only the parent's head, where the copy starts
	DatedIDs bool  // the copy has turn ids that sort by time

	Total           Tokens
	Counted         bool // Total has been set
	HasRecords      bool // the log has token_usage_record, which token_count only repeats
	MayRepeatParent bool // a fork that has had no response of its own yet
}

// Reading is what a Meter makes of one record.
type Reading struct {
	Copied bool   // the record is part of the parent's history
	Spent  Tokens // what a request of the thread's own cost; zero for other records
	Usage  Usage  // of a KindUsage record
}

// Add takes the next record.
func (m *Meter) Add(record *Record) (reading Reading) {
	previous := m.Now
	if now := record.Time(); !now.IsZero() {
		m.Now = now
	}
	if record.Kind == KindHead {
		m.addHead(record)
		return reading
	}
	reading.Copied = m.isCopy(record, previous)
	switch record.Kind {
	case KindSettings:
		m.addSettings(record)
	case KindUsage:
		reading.Usage, _ = record.Usage()
		if spent := m.count(reading.Usage, record.is("token_usage_record")); !reading.Copied {
			reading.Spent = spent
		}
	case KindCall, KindReasoning:
		m.MayRepeatParent = m.MayRepeatParent && reading.Copied
	case KindMessage:
		if m.MayRepeatParent && !reading.Copied {
			message, _ := record.Message()
			m.MayRepeatParent = message.Role != "assistant"
		}
	}
	return reading
}

func (m *Meter) addHead(record *Record) {
	if m.Begun {
		m.Copying = m.Copying || gjson.GetBytes(record.rest, "id").Str != m.Thread
		return
	}
	head, _ := record.Head()
	m.Begun, m.Thread, m.Began, m.FirstOwn = true, head.Thread, head.Began, head.firstOwn
	m.Forked = head.ForkedFrom != "" || head.Base.ID != ""
	m.MayRepeatParent = head.paginated && m.Forked
}

func (m *Meter) addSettings(record *Record) {
	settings, _ := record.Settings()
	if settings.Model != "" && settings.Model != m.Model {
		m.Model = strings.Clone(settings.Model)
	}
	if record.is("thread_settings_applied") {
		m.Tier = strings.Clone(settings.Tier)
	}
}

func (m *Meter) isCopy(record *Record, previous time.Time) bool {
	if m.FirstOwn > 0 && record.ordinal >= 0 {
		return record.ordinal < m.FirstOwn
	}
	if (m.Forked || m.Copying) && m.Now.Before(m.Began) {
		return true
	}
	if !m.Copying {
		return false
	}
	// The copied lines carry the time of the copy, but turn ids keep their own.
	if turn, ok := record.Turn(); ok && record.Kind == KindTurnStart {
		_, turnDated := TimeOf(turn.ID)
		_, threadDated := TimeOf(m.Thread)
		if turnDated && threadDated {
			m.DatedIDs, m.Copying = true, turn.ID < m.Thread
			return m.Copying
		}
	}
	paused := m.Now.Sub(previous) > copyPause && m.Now.Sub(m.Began) > copyPause
	if paused && !m.DatedIDs {
		m.Copying = false
	}
	return m.Copying
}

func (m *Meter) count(usage Usage, isRecord bool) Tokens {
	var none Tokens
	if !isRecord && (m.HasRecords || usage.Total == none) {
		return none
	}
	before, counted := m.Total, m.Counted
	m.Total, m.Counted, m.HasRecords = usage.Total, true, isRecord
	repeated := usage.Total == before && before != none
	restarted := usage.Total.Input < before.Input || usage.Total.Output < before.Output || usage.Total == usage.Last
	switch {
	case repeated:
		return none
	case isRecord:
		return usage.Last
	case !counted && m.MayRepeatParent:
		return none
	case restarted, !counted && m.Forked:
		return usage.Last
	}
	return usage.Total.Minus(before)
}
