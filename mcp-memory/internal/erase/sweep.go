package erase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/safefile"
)

// HistoryFolder holds the event streams that only tell what happened, so that
// nothing else depends on a record's data.
const HistoryFolder = "events"

// Sweep erases the secret from every file below dir, and returns the paths of
// those that had it. It goes on past a file that it cannot clean, and the error
// names each such file. With dryRun it only looks.
func (s Secret) Sweep(ctx context.Context, dir *safefile.Dir, dryRun bool) (paths []string, err error) {
	var failures []error
	walkErr := fs.WalkDir(dir.Root().FS(), ".", func(name string, file fs.DirEntry, err error) error {
		found := false
		if err == nil && file.Type().IsRegular() {
			found, err = s.sweepFile(ctx, dir, name, dryRun)
		}
		if found {
			paths = append(paths, dir.Path(name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, fmt.Errorf("%s may still hold the secret: %w", dir.Path(name), err))
		}
		return ctx.Err()
	})
	return paths, errors.Join(append(failures, walkErr)...)
}

func (s Secret) sweepFile(ctx context.Context, dir *safefile.Dir, name string, dryRun bool) (found bool, err error) {
	isHistory := path.Dir(name) == HistoryFolder
	if isHistory && strings.HasSuffix(name, ".jsonl") {
		if found, isWhole, err := s.sweepStream(ctx, dir, name, dryRun); isWhole {
			return found, err
		}
	}
	found, err = s.overwrite(dir, name, os.O_RDONLY)
	if !found || dryRun {
		return found, err
	}
	if inCheckout(dir, name) {
		return false, fault.New(fault.NotAllowed, "it is in a git checkout, whose files a purge does not edit")
	}
	if !isHistory && isStream(dir, name) {
		return false, fault.New(fault.NotAllowed, "it is a ledger that could not be replayed without that record; delete it if you can do without it")
	}
	if ledger, ok := strings.CutSuffix(name, ".cache"); ok && isStream(dir, ledger+".jsonl") {
		return true, dir.Remove(name) // an edited one would be believed, and a missing one is rebuilt
	}
	return s.overwrite(dir, name, os.O_RDWR)
}

// sweepStream purges the records of a whole event stream, so that its chain holds.
func (s Secret) sweepStream(ctx context.Context, dir *safefile.Dir, name string, dryRun bool) (found, isWhole bool, err error) {
	holds := func(record eventlog.Record) bool { return record.Type != eventlog.PurgeType && s.InJSON(record.Data) }
	log := eventlog.Open(dir, name)
	head, err := log.Read(eventlog.Position{}, func(record eventlog.Record) error {
		found = found || holds(record)
		return nil
	})
	if err != nil || head.Seq == 0 {
		return false, false, nil // to overwrite it cannot break what is not whole
	}
	if !found {
		found, err = s.inTornLine(dir, name, head.Offset)
	}
	if err != nil || !found || dryRun {
		return found, true, err
	}
	return true, true, log.Update(ctx, func(tx *eventlog.Tx) error {
		_, err := tx.Purge(holds)
		return err
	})
}

func (s Secret) inTornLine(dir *safefile.Dir, name string, offset int64) (bool, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	tail, err := io.ReadAll(io.NewSectionReader(file, offset, eventlog.MaxRecord))
	return s.Text(string(tail)) != string(tail), err
}

// overwrite looks for the secret in a file and, if flag allows writing, covers it
// in place. The length stays, so offsets into the file still hold, and nothing is
// lost that its owner appends meanwhile.
func (s Secret) overwrite(dir *safefile.Dir, name string, flag int) (found bool, err error) {
	file, err := dir.OpenFile(name, flag, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	const step = 64 << 10
	window := make([]byte, step+len(s.spellings[0]))
	for offset := int64(0); ; offset += step {
		size, err := file.ReadAt(window, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return found, err
		}
		if s.cover(window[:size]) {
			found = true
			if flag == os.O_RDONLY {
				return true, nil
			}
			if _, err := file.WriteAt(window[:size], offset); err != nil {
				return true, err
			}
		}
		if size < len(window) {
			break
		}
	}
	if found {
		return true, file.Sync()
	}
	return false, nil
}

// cover writes over the secret in data, and reports whether it was there.
func (s Secret) cover(data []byte) (found bool) {
	for _, spelling := range s.spellings {
		filler := "*"
		if strings.Trim(spelling, "0123456789") == "" {
			filler = "9" // a number in JSON stays one
		}
		needle, rest := []byte(spelling), data
		for i := bytes.Index(rest, needle); i >= 0; i = bytes.Index(rest, needle) {
			rest = rest[i+copy(rest[i:], strings.Repeat(filler, len(needle))):]
			found = true
		}
	}
	return found
}

func isStream(dir *safefile.Dir, name string) bool {
	file, err := dir.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	isTorn := strings.HasSuffix(name, ".torn") // lines that were set aside, and that nothing reads
	return !isTorn && bytes.HasPrefix(start, []byte(`{"v":`)) && bytes.Contains(start, []byte(`,"sum":"`))
}

// inCheckout reports whether a file is in a repository that lies inside dir, such
// as a worker's worktree.
func inCheckout(dir *safefile.Dir, name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if _, err := dir.Root().Lstat(path.Join(folder, ".git")); err == nil {
			return true
		}
	}
	return false
}
