package eventlog

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func (s stream) archive() {
	s.t.Helper()
	err := s.Update(s.t.Context(), func(tx *Tx) error {
		_, err := tx.Archive()
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

func TestAGroupCutAtAnyByteIsWholeOrAbsent(t *testing.T) {
	s := newStream(t, "one")
	start := len(s.bytes())
	err := s.Update(t.Context(), func(tx *Tx) error {
		_, err := tx.AppendGroup(Event{Type: "note", Data: "a"}, Event{Type: "note", Data: "b"})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	s.want("one", "a", "b")
	whole := s.bytes()
	for end := start + 1; end < len(whole)-1; end++ {
		s.overwrite(whole[:end])
		s.want("one")
		if torn, midLine := s.Torn(); !torn || midLine == (whole[end-1] == '\n') {
			t.Fatalf("cut at %d: got torn %t, in mid-line %t", end, torn, midLine)
		}
		if err := s.add("two"); err != nil {
			t.Fatal(err)
		}
		s.want("one", "two")
	}
}

func TestArchivesKeepEveryRecordInTheChain(t *testing.T) {
	s := newStream(t, "one", "two")
	beforeKill := s.bytes()
	s.archive()
	s.overwrite(beforeKill) // as if killed after the copy
	s.want("one", "two")
	for _, text := range []string{"three", "four"} {
		if err := s.add(text); err != nil {
			t.Fatal(err)
		}
		s.archive()
		s.archive()
	}
	s.want("one", "two", "three", "four")
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(s.path), "archive", "*.jsonl"))
	if len(files) != 2 || bytes.Count(s.bytes(), []byte("\n")) != 1 {
		t.Fatalf("got archives %q and the live file %s", files, s.bytes())
	}

	oldest := stream{s.Log, t, files[0]}
	oldest.overwrite(bytes.Replace(oldest.bytes(), []byte(`"two"`), []byte(`"TWO"`), 1))
	_, err := s.texts()
	if found, ok := errors.AsType[*DamageError](err); !ok || found.Seq != 2 || found.Path != files[0] {
		t.Errorf("after an edit: got %v, want damage at record 2 of %s", err, files[0])
	}
	if err := os.Remove(files[0]); err != nil {
		t.Fatal(err)
	}
	_, err = s.texts()
	if found, ok := errors.AsType[*DamageError](err); !ok || found.Path != files[0] {
		t.Errorf("after a removal: got %v, want damage in %s", err, files[0])
	}
}
