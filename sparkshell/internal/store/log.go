package store

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"

	"omx/shared/safefile"
	"omx/shared/sparkshell"
)

const (
	// pruneEvery is how much a log may grow before older ones make room for it.
	pruneEvery = 32_000_000
	// cutNotice ends a log that outgrew MaxBytes.
	cutNotice = "\n[sparkshell: the output was too long, and the rest was not kept]\n"
)

// Log is the output of one run. It stays in memory until Keep is called, so a
// run that needs no log touches no file. Trouble with storage never fails a
// run: it ends the log, and Err reports it.
type Log struct {
	id      string
	limit   int64
	pending []byte
	places  places
	dir     *safefile.Dir
	file    *os.File
	size    int64
	cut     bool
	err     error
}

// NewLog returns an empty log.
func NewLog() *Log {
	return &Log{id: newID(), limit: MaxBytes}
}

func newID() string {
	return fmt.Sprintf("%06x", rand.N(1<<24))
}

// ID returns the name by which Open finds the log. Keep may change it.
func (l *Log) ID() string { return l.id }

// Err returns why the output is not kept, or nil.
func (l *Log) Err() error { return l.err }

// Kept reports whether the log is on disk.
func (l *Log) Kept() bool { return l.file != nil && l.err == nil }

// Cut reports whether the output outgrew MaxBytes, so that only its start is kept.
func (l *Log) Cut() bool { return l.cut }

// Append adds p to the log.
func (l *Log) Append(p []byte) {
	switch {
	case l.err != nil, l.cut:
	case l.file == nil:
		l.pending = append(l.pending, p...)
	case l.size+int64(len(p)) > l.limit:
		l.cutOff(p)
	default:
		l.write(p)
	}
}

// Keep moves the log to disk, where all later output goes too.
func (l *Log) Keep() {
	if l.file != nil || l.err != nil {
		return
	}
	pending := l.pending
	l.pending = nil
	l.places = findPlaces()
	for _, open := range l.places.homes {
		l.err = l.create(open)
		if l.err == nil {
			l.Append(pending)
		}
		if l.err == nil {
			return
		}
	}
}

// Close ends a log that was kept, and removes the logs that have to make room.
func (l *Log) Close() {
	if l.file == nil {
		return
	}
	if err := l.file.Close(); err != nil {
		l.discard(err)
		return
	}
	defer l.dir.Close()
	l.prune()
	// A run beside this one may have needed the room.
	if _, err := l.dir.Root().Lstat(l.name()); err != nil {
		l.err = errors.New("it was removed during the run")
	}
}

func (l *Log) create(open home) error {
	dir, err := open(true)
	if err != nil {
		return err
	}
	l.file, err = l.createFile(dir)
	if err != nil {
		dir.Close()
		return err
	}
	l.dir = dir
	return nil
}

func (l *Log) createFile(dir *safefile.Dir) (*os.File, error) {
	if err := dir.MkdirPrivate(sparkshell.Logs); err != nil {
		return nil, err
	}
	if err := dir.Root().MkdirAll(l.places.logs(), 0o700); err != nil {
		return nil, err
	}
	for {
		file, err := dir.OpenFile(l.name(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		l.id = newID()
	}
}

func (l *Log) write(p []byte) {
	if _, err := l.file.Write(p); err != nil {
		l.discard(err)
		return
	}
	before := l.size
	l.size += int64(len(p))
	if before/pruneEvery != l.size/pruneEvery {
		l.prune()
	}
}

// cutOff fills the log to its limit, and ends it with cutNotice.
func (l *Log) cutOff(p []byte) {
	l.cut = true
	l.write(p[:l.limit-l.size])
	if l.err != nil {
		return
	}
	if _, err := l.file.WriteAt([]byte(cutNotice), l.limit-int64(len(cutNotice))); err != nil {
		l.discard(err)
	}
}

// discard removes a log that could not be written whole. The usual cause is a
// full disk, and the command needs that space more than we do.
func (l *Log) discard(cause error) {
	l.file.Close()
	_ = l.dir.Root().Remove(l.name())
	l.dir.Close()
	l.dir, l.file, l.size, l.err = nil, nil, 0, cause
}

func (l *Log) prune() {
	prune(l.dir, l.name(), l.limit-l.size)
	// The logs that earlier releases left in the project expire too.
	if project, err := l.places.project(false); err == nil {
		defer project.Close()
		prune(project, "", MaxBytes)
	}
}

// name is the log's name in its home.
func (l *Log) name() string { return path.Join(l.places.logs(), l.id+logSuffix) }
