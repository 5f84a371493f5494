package store

import (
	"errors"
	"slices"

	"omx/mcp-memory/internal/backup"
	"omx/mcp-memory/internal/checkout"
	"omx/shared/eventlog"
	"omx/shared/safefile"
)

// private returns the folder that has the history and the index: the home's .omx or, if
// they were wiped from that, the backup. It is nil if there is neither.
func (s *Store) private() *safefile.Dir {
	data, _ := s.open(s.home)
	if (document{s.home, historyName}).exists() || (document{s.home, indexName}).exists() {
		return data
	}
	if s.backup != nil {
		return s.backup
	}
	copied, err := backup.Open(s.home)
	if err != nil {
		return data
	}
	if !s.isOurBackup(copied) {
		copied.Close()
		return data
	}
	s.backup = copied
	return copied
}

// isOurBackup is false if another repository has since taken the project's path.
func (s *Store) isOurBackup(copied *safefile.Dir) bool {
	documents := readIndex(s.home, copied).Documents
	if !slices.ContainsFunc(documents, func(r *record) bool { return r.Seen.Commit != "" }) {
		return len(documents) > 0
	}
	repository := checkout.Of(s.own.Root)
	return slices.ContainsFunc(documents, func(r *record) bool { return repository.HasCommit(r.Seen.Commit) })
}

// recoverBackup brings the history and the index back into a .omx that was wiped.
func (s *Store) recoverBackup(data *safefile.Dir) error {
	copied := s.private()
	if copied != s.backup {
		return nil
	}
	var err error
	if _, damage := eventlog.Open(copied, historyName).Verify(func(eventlog.Record) error { return nil }); damage == nil {
		err = backup.CopyLog(data, copied, historyName)
	}
	return errors.Join(err, backup.CopyFolder(data, copied, checkoutsFolder))
}

func (s *Store) updateBackup(data *safefile.Dir) error {
	if !checkout.Of(s.own.Root).Exists() || !(document{s.home, indexName}).exists() {
		return nil
	}
	copied, err := backup.Create(s.home)
	if err != nil {
		return err
	}
	defer copied.Close()
	return errors.Join(backup.CopyLog(copied, data, historyName), backup.CopyFolder(copied, data, checkoutsFolder))
}

func (s *Store) isBackupBehind() bool {
	copied, err := backup.Open(s.home)
	if err != nil {
		return checkout.Of(s.own.Root).Exists()
	}
	defer copied.Close()
	return backup.IsBehind(copied, s.dirs[s.home], indexName)
}
