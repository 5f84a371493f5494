package modes

import (
	"context"
	"os"
	"path"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/project"
)

// Write merges the patches, in order, into a mode's state, and returns its path.
func (s *Store) Write(ctx context.Context, mode string, patches ...*jsondoc.Object) (string, error) {
	if err := project.CheckName("mode", mode); err != nil {
		return "", err
	}
	if s.data == nil {
		// A write that is going to be refused should not leave a .omx behind.
		if _, err := merged(mode, new(jsondoc.Object), patches); err != nil {
			return "", err
		}
	}
	err := s.update(ctx, func(tx *eventlog.Tx) error {
		before, err := s.base(mode, patches)
		if err != nil {
			return err
		}
		after, err := merged(mode, before, patches)
		if err != nil {
			return err
		}
		content, err := after.Format()
		if err != nil {
			return err
		}
		if len(content) > maxFile {
			return fault.New(fault.TooLarge, "the state would have %d bytes, and the limit is %d; keep large data in a file, and its path here", len(content), maxFile)
		}
		if mode == ralph {
			if err := ensureRalphProgress(tx.Dir, s.session); err != nil {
				return err
			}
		}
		// History comes first, so that whatever the file loses is already in it.
		if _, err := tx.Append(s.eventsOf(mode, before, after)...); err != nil {
			return err
		}
		s.cache.Keep(content, after)
		return tx.Dir.Replace(fileOf(s.session, mode), content, 0o644)
	})
	return s.pathOf(s.session, mode), err
}

// base returns the state that a write starts from. A session that carries on
// with a mode which is active in the root scope starts from a copy of that, so
// that the fields it has just read do not vanish. One that starts the mode does not.
func (s *Store) base(mode string, patches []*jsondoc.Object) (*jsondoc.Object, error) {
	own := s.load(s.session, mode)
	switch {
	case isMarker(own):
		return new(jsondoc.Object), nil
	case own.exists():
		return own.State, own.Err
	case given(patches, "active").Kind() == 't':
		return new(jsondoc.Object), nil
	}
	if inherited := s.visible(mode); inherited.Active() || inherited.Err != nil {
		return inherited.State, inherited.Err
	}
	return new(jsondoc.Object), nil
}

func merged(mode string, before *jsondoc.Object, patches []*jsondoc.Object) (*jsondoc.Object, error) {
	after := before.Clone()
	for _, patch := range patches {
		after.Merge(patch)
	}
	now := eventlog.FormatTime(time.Now())
	starts := after.IsTrue("active") && !before.IsTrue("active")
	if pane := os.Getenv("TMUX_PANE"); pane != "" && starts && given(patches, "tmux_pane_id") == nil {
		after.SetText("tmux_pane_id", pane)
		after.SetText("tmux_pane_set_at", now)
	}
	if mode == ralph {
		return after, checkRalph(after, patches, now)
	}
	return after, nil
}

// given returns the value that the patches set for a key, or nil.
func given(patches []*jsondoc.Object, key string) (value jsontext.Value) {
	for _, patch := range patches {
		if v := patch.Get(key); v != nil {
			value = v
		}
	}
	return value
}

// update runs work under the one lock that guards all state files and their history.
func (s *Store) update(ctx context.Context, work func(*eventlog.Tx) error) error {
	data, err := s.project.Create() // also where .omx exists: it may lack the rules for git
	if err != nil {
		return err
	}
	s.Close()
	s.data = data
	if err := s.data.MkdirPrivate(path.Dir(historyFile)); err != nil {
		return err
	}
	return eventlog.Open(s.data, historyFile).Update(ctx, work)
}
