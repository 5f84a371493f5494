package modes

import (
	"slices"
	"strings"

	"omx/shared/eventlog"
	"omx/shared/project"
)

// Session is a session that has active modes.
type Session struct {
	ID          string   `json:"session_id"`
	ActiveModes []string `json:"active_modes"`
	UpdatedAt   string   `json:"updated_at"`
	Entries     []Entry  `json:"-"` // of the active modes
}

// OtherSessions returns the other sessions in which a mode is active, most
// recently changed first. If only is not empty, just that mode counts.
func (s *Store) OtherSessions(only string) ([]Session, error) {
	ids, err := s.sessionIDs()
	if err != nil {
		return nil, err
	}
	var sessions []Session
	for _, id := range ids {
		if id == s.session {
			continue
		}
		names := []string{only}
		if only == "" {
			names, err = s.modesIn(id)
			if err != nil {
				return nil, err
			}
		}
		if session := s.describe(id, names); len(session.ActiveModes) > 0 {
			sessions = append(sessions, session)
		}
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return strings.Compare(b.UpdatedAt, a.UpdatedAt) })
	return sessions, nil
}

func (s *Store) describe(id string, modes []string) Session {
	session := Session{ID: id}
	for _, mode := range modes {
		entry := s.load(id, mode)
		if !entry.Active() || isBookkeeping(entry) {
			continue
		}
		session.Entries = append(session.Entries, entry)
		session.ActiveModes = append(session.ActiveModes, mode)
		if info, err := s.data.Root().Stat(fileOf(id, mode)); err == nil {
			session.UpdatedAt = max(session.UpdatedAt, eventlog.FormatTime(info.ModTime()))
		}
	}
	return session
}

func (s *Store) sessionIDs() ([]string, error) {
	if s.data == nil {
		return nil, nil
	}
	folders, err := s.data.List(sessionsFolder)
	var ids []string
	for _, folder := range folders {
		if folder.IsDir() && project.CheckName("session_id", folder.Name()) == nil {
			ids = append(ids, folder.Name())
		}
	}
	return ids, err
}
