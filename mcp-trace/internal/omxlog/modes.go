package omxlog

import (
	"errors"
	"path"
	"strings"

	"omx/mcp-trace/internal/activity"
	"omx/shared/eventlog"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

const (
	modeStream   = "events/state.jsonl"
	maxStateFile = 16 << 20
)

type modeFact struct {
	session, mode string
	kind          activity.Type
}

// Modes gives visit the starts, phases and ends of modes. The state server's
// history has them exactly; the times in state files stand in for what it lacks,
// such as a mode that upstream started. An empty session means every one.
func Modes(data *safefile.Dir, session string, visit func(activity.Entry)) error {
	recorded := make(map[modeFact]bool)
	source := activity.SourceOf(modeStream)
	_, err := eventlog.Open(data, modeStream).Read(eventlog.Position{}, func(record eventlog.Record) error {
		var change struct {
			Mode    string `json:"mode"`
			Session string `json:"session_id"`
			Phase   string `json:"phase"`
			State   struct {
				Active any `json:"active"`
			} `json:"state"`
		}
		if record.Data == nil || record.Type == "update" {
			return nil
		}
		if err := record.Decode(&change); err != nil {
			return err
		}
		fact := modeFact{session: change.Session, mode: change.Mode}
		switch {
		case record.Type == "start":
			fact.kind = activity.ModeStart
		case record.Type == "phase":
			fact.kind = activity.ModePhase
		case record.Type == "end":
			fact.kind = activity.ModeEnd
		case record.Type == "clear" && change.State.Active == true:
			fact.kind, change.Phase = activity.ModeEnd, "cleared"
		default:
			return nil
		}
		recorded[fact] = true
		if session == "" || fact.session == "" || fact.session == session {
			visit(fact.entry(data, activity.Key{Millis: record.Time.UnixMilli(), Source: source, Offset: record.Seq}, change.Phase))
		}
		return nil
	})

	sessions := []string{"", session}
	if session == "" {
		folders, listErr := data.List("state/sessions")
		err, sessions = errors.Join(err, listErr), sessions[:1]
		for _, folder := range folders {
			if folder.IsDir() {
				sessions = append(sessions, folder.Name())
			}
		}
	}
	for _, id := range sessions {
		err = errors.Join(err, modesInFiles(data, id, recorded, visit))
	}
	return err
}

func modesInFiles(data *safefile.Dir, session string, recorded map[modeFact]bool, visit func(activity.Entry)) error {
	files, err := data.List(stateFolder(session))
	for _, file := range files {
		mode, ok := strings.CutSuffix(file.Name(), "-state.json")
		if !ok || mode == "" {
			continue
		}
		name := path.Join(stateFolder(session), file.Name())
		state, loadErr := jsondoc.Load(data, name, maxStateFile)
		if loadErr != nil {
			err = errors.Join(err, loadErr)
			continue
		}
		phase := state.Text("current_phase")
		for i, field := range []string{"started_at", "completed_at"} {
			fact := modeFact{session, mode, []activity.Type{activity.ModeStart, activity.ModeEnd}[i]}
			millis, ok := activity.Millis(state.Text(field))
			if !ok || recorded[fact] || phase == "cleared" {
				continue
			}
			entry := fact.entry(data, activity.Key{Millis: millis, Source: activity.SourceOf(name), Offset: int64(i)}, phase)
			if fact.kind == activity.ModeStart {
				entry.Active = new(state.IsTrue("active"))
			}
			visit(entry)
		}
	}
	return err
}

func (f modeFact) entry(data *safefile.Dir, key activity.Key, phase string) activity.Entry {
	entry := activity.Entry{
		Key: key, Type: f.kind, Mode: f.mode, Phase: activity.Keep(phase), Scope: "root", Session: f.session,
		Path: data.Path(path.Join(stateFolder(f.session), f.mode+"-state.json")),
	}
	if f.session != "" {
		entry.Scope = "session"
	}
	if f.kind == activity.ModeStart {
		entry.Active = new(true)
	}
	return entry
}

func stateFolder(session string) string {
	if session == "" {
		return "state"
	}
	return path.Join("state/sessions", session)
}
