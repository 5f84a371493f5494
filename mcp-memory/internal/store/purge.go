package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/backup"
	"omx/mcp-memory/internal/checkout"
	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/erase"
	"omx/mcp-memory/internal/notepad"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/safefile"
)

// Purge erases a secret from the project's .omx in every checkout, from the backup and from
// sparkshell's logs, and records in the history that it did. what is the secret, or the id of
// an entry whose whole text is one. Purge returns the paths of the files that had it. The error
// names each file that still does, in the user's own folders too. With dryRun it only looks.
func (s *Store) Purge(ctx context.Context, what string, dryRun bool) (paths []string, err error) {
	secret, err := s.secretOf(what)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, folder := range s.dataFolders() {
		found, err := purgeFolder(ctx, folder, folder == s.home.DataPath(), secret, dryRun)
		paths, failures = append(paths, found...), append(failures, err)
	}
	found, err := secret.SweepUserFolders(ctx, dryRun)
	paths = append(paths, found...)
	slices.Sort(paths)
	return slices.Compact(paths), errors.Join(append(failures, err)...)
}

// dataFolders lists the folders that are laid out like .omx. The backup is last, because a
// write in between would copy the secret to it again.
func (s *Store) dataFolders() []string {
	folders := []string{s.home.DataPath(), s.own.DataPath()}
	here := checkout.Of(s.own.Root)
	for _, top := range here.Worktrees() {
		folders = append(folders, top+strings.TrimPrefix(s.own.DataPath(), here.Top))
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	if copied, err := backup.Folder(s.home); err == nil {
		folders = append(folders, copied)
	}
	return folders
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

// purgeFolder records the purge in the home, and in any other folder whose history it changes.
func purgeFolder(ctx context.Context, folder string, isHome bool, secret erase.Secret, dryRun bool) (paths []string, err error) {
	dir, err := safefile.Open(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	history := eventlog.Open(dir, historyName)
	err = history.Update(ctx, func(tx *eventlog.Tx) error {
		paths, err = purgeMemory(tx, secret, dryRun)
		return err
	})
	isRecorded := slices.Contains(paths, dir.Path(historyName))
	// The sweep also takes what the above could not read, so it runs in any case.
	swept, sweepErr := secret.Sweep(ctx, dir, dryRun)
	paths = append(paths, swept...)
	needsRecord := isHome && !dryRun && !isRecorded && len(paths) > 0
	if err == nil && needsRecord {
		err = history.Update(ctx, func(tx *eventlog.Tx) error { return purgeHistory(tx, secret, nil) })
	}
	return paths, errors.Join(err, sweepErr)
}

// purgeMemory replaces the secret in the documents, their copies and the history, and
// keeps the text around it.
func purgeMemory(tx *eventlog.Tx, secret erase.Secret, dryRun bool) (paths []string, err error) {
	names := []string{memoryName, notepadName}
	private, _ := tx.Dir.List(checkoutsFolder) // the sweep reports a folder that cannot be listed
	for _, file := range private {
		names = append(names, checkoutsFolder+"/"+file.Name())
	}
	for _, name := range names {
		text, _, err := readText(tx.Dir, name)
		if err != nil {
			continue
		}
		clean := secret.Text(string(text))
		isJSON := strings.HasSuffix(name, ".json")
		if document, err := secret.JSON(text); isJSON && err == nil {
			clean = string(document)
		}
		if clean == string(text) {
			continue
		}
		paths = append(paths, tx.Dir.Path(name))
		if isJSON && jsontext.Value(text).IsValid() && !jsontext.Value(clean).IsValid() {
			return paths, fault.New(fault.InvalidInput, "two keys of %s would become the same; rename one first", tx.Dir.Path(name))
		}
		if !dryRun {
			if err := tx.Dir.Replace(name, []byte(clean), 0o644); err != nil {
				return paths, err
			}
		}
	}
	copies, err := cleanCopies(tx, secret)
	if len(copies) > 0 {
		paths = append(paths, tx.Dir.Path(historyName))
	}
	if err != nil || dryRun || len(copies) == 0 {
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
