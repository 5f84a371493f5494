package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/erase"
	"omx/mcp-memory/internal/notepad"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/project"
)

// Purge erases a secret from every file under .omx, here and in the caller's own
// checkout, and records in the history that it did. what is the secret, or the id of
// an entry whose whole text is one. Purge returns the paths of the files that had
// it. With dryRun it only looks.
func (s *Store) Purge(ctx context.Context, what string, own project.Project, dryRun bool) ([]string, error) {
	secret, err := s.secretOf(what)
	if err != nil {
		return nil, err
	}
	paths, err := s.purge(ctx, secret, dryRun)
	if own == s.project {
		return paths, err
	}
	other, otherErr := Open(own, s.cache)
	if otherErr == nil {
		defer other.Close()
		var more []string
		more, otherErr = other.purge(ctx, secret, dryRun)
		paths = append(paths, more...)
	}
	return paths, errors.Join(err, otherErr)
}

func (s *Store) secretOf(what string) (erase.Secret, error) {
	what = strings.TrimSpace(what)
	if entry.IsID(what) {
		current, _ := s.Entries() // an id in a damaged file is reported as not found
		archived, _ := s.Archived(current)
		all := slices.Concat(current, archived)
		i := slices.IndexFunc(all, func(e *entry.Entry) bool { return e.HasID(what) })
		if i < 0 {
			return erase.Secret{}, fault.New(fault.NotFound, "no entry has that id; give the secret's text instead")
		}
		what = strings.TrimSpace(all[i].Text)
		secret, err := spellings(what)
		if err == nil && all[i].JSON != "" && !secret.InJSON([]byte(all[i].JSON)) {
			err = fault.New(fault.InvalidInput, "that entry is more than one text; give the secret's text instead")
		}
		return secret, err
	}
	return spellings(what)
}

// spellings returns a secret that is also found as the notepad escapes it.
func spellings(text string) (erase.Secret, error) {
	first, rest, _ := strings.Cut(notepad.Clean(text)+"\n", "\n")
	return erase.NewSecret(text, strings.TrimSuffix(first+"\n"+notepad.Escape(rest), "\n"))
}

func (s *Store) purge(ctx context.Context, secret erase.Secret, dryRun bool) (paths []string, err error) {
	if s.data == nil {
		return nil, nil
	}
	err = s.history().Update(ctx, func(tx *eventlog.Tx) error {
		paths, err = s.purgeOwn(tx, secret, dryRun)
		return err
	})
	// The sweep also takes what the above could not read, so it runs in any case.
	swept, sweepErr := secret.Sweep(ctx, s.data, dryRun)
	if err == nil && !dryRun && len(paths) == 0 && len(swept) > 0 {
		err = s.history().Update(ctx, func(tx *eventlog.Tx) error { return purgeHistory(tx, secret, nil) })
	}
	paths = append(paths, swept...)
	slices.Sort(paths)
	return slices.Compact(paths), errors.Join(err, sweepErr)
}

// purgeOwn replaces the secret in the two files and the history, and keeps the
// text around it.
func (s *Store) purgeOwn(tx *eventlog.Tx, secret erase.Secret, dryRun bool) (paths []string, err error) {
	for _, name := range []string{memoryName, notepadName} {
		text, _, err := s.readText(name)
		if err != nil {
			continue
		}
		clean := secret.Text(string(text))
		if document, err := secret.JSON(text); name == memoryName && err == nil {
			clean = string(document)
		}
		if clean == string(text) {
			continue
		}
		paths = append(paths, s.data.Path(name))
		if name == memoryName && jsontext.Value(text).IsValid() && !jsontext.Value(clean).IsValid() {
			return paths, fault.New(fault.InvalidInput, "two keys of %s would become the same; rename one first", s.data.Path(name))
		}
		if !dryRun {
			if err := tx.Dir.Replace(name, []byte(clean), 0o644); err != nil {
				return paths, err
			}
		}
	}
	copies, err := cleanCopies(tx, secret)
	if len(copies) > 0 {
		paths = append(paths, s.data.Path(historyName))
	}
	if err != nil || dryRun || len(paths) == 0 {
		return paths, err
	}
	return paths, purgeHistory(tx, secret, copies)
}

// purgeHistory appends copies, erases the records that have the secret, and leaves
// a record of the purge even if there are none.
func purgeHistory(tx *eventlog.Tx, secret erase.Secret, copies []eventlog.Event) error {
	if err := tx.Dir.MkdirPrivate(historyFolder); err != nil {
		return err
	}
	if _, err := tx.Append(copies...); err != nil {
		return err
	}
	_, err := tx.Purge(func(record eventlog.Record) bool { return secret.InJSON(record.Data) })
	return err
}

// cleanCopies returns each event that has the secret, without it. A purge erases a
// record whole, and the other entries in it must not be lost.
func cleanCopies(tx *eventlog.Tx, secret erase.Secret) ([]eventlog.Event, error) {
	var copies []eventlog.Event
	_, err := tx.Read(eventlog.Position{}, func(record eventlog.Record) error {
		if record.Type == eventlog.PurgeType || !secret.InJSON(record.Data) {
			return nil
		}
		clean, err := secret.JSON(record.Data)
		copies = append(copies, eventlog.Event{Type: record.Type, Time: record.Time, Data: jsontext.Value(clean)})
		return err
	})
	return copies, err
}
