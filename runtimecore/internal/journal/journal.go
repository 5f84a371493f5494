// Package journal is a store as the command line uses it: in a folder that may not
// exist yet, and beside upstream files that have to be imported once.
//
// Reads create nothing. Until the first write they import in memory, so they
// already show what that write will record.
package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"omx/runtimecore/store"
	"omx/shared/codex"
	"omx/shared/eventlog"
	"omx/shared/proc"
	"omx/shared/safefile"
)

// Journal is a store in a private subfolder of Base.
type Journal[S any] struct {
	Base    string
	Machine store.Machine[S]
	Options store.Options // Name includes the subfolder
	// Import emits what upstream's files in base hold, unless tx has it already.
	// It may be nil.
	Import func(base *safefile.Dir, tx *store.Tx[S]) error
}

// read calls stored if the folder exists, and otherwise empty.
func (j Journal[S]) read(stored func(*safefile.Dir, *store.Store[S]) error, empty func(*store.Tx[S]) error) error {
	base, err := safefile.Open(j.Base)
	if errors.Is(err, fs.ErrNotExist) {
		return empty(store.Scratch(j.Machine, time.Now()))
	}
	if err != nil {
		return err
	}
	defer base.Close()
	return stored(base, store.Open(base, j.Machine, j.Options))
}

func (j Journal[S]) afterImport(base *safefile.Dir, work func(*store.Tx[S]) error) func(*store.Tx[S]) error {
	return func(tx *store.Tx[S]) error {
		if j.Import != nil {
			if err := j.Import(base, tx); err != nil {
				return err
			}
		}
		return work(tx)
	}
}

// View is store.Store.View.
func (j Journal[S]) View(work func(*store.Tx[S]) error) error {
	return j.read(func(base *safefile.Dir, s *store.Store[S]) error {
		return s.View(j.afterImport(base, work))
	}, work)
}

// Update is store.Store.Update. Work may be called more than once, and if it
// refuses, no folder is made.
func (j Journal[S]) Update(ctx context.Context, work func(*store.Tx[S]) error) error {
	folder := path.Dir(j.Options.Name)
	err := j.read(func(base *safefile.Dir, s *store.Store[S]) error {
		if _, err := base.Root().Stat(folder); err == nil {
			return nil
		}
		return s.View(j.afterImport(base, work))
	}, work)
	if err != nil {
		return err
	}
	return j.write(func(base *safefile.Dir, s *store.Store[S]) error {
		_, err := s.Update(ctx, j.afterImport(base, work))
		return err
	})
}

// Compact records any import, and is then store.Store.Compact.
func (j Journal[S]) Compact(ctx context.Context) error {
	if err := j.Update(ctx, func(*store.Tx[S]) error { return nil }); err != nil {
		return err
	}
	return j.write(func(_ *safefile.Dir, s *store.Store[S]) error { return s.Compact(ctx) })
}

func (j Journal[S]) write(work func(*safefile.Dir, *store.Store[S]) error) error {
	return j.InFolder(func(base *safefile.Dir) error { return work(base, store.Open(base, j.Machine, j.Options)) })
}

// InFolder makes Base and the store's folder in it, and lets work write files of its own there.
func (j Journal[S]) InFolder(work func(base *safefile.Dir) error) error {
	base, err := safefile.Create(j.Base)
	if err == nil {
		defer base.Close()
		if err = base.MkdirPrivate(path.Dir(j.Options.Name)); err == nil {
			err = work(base)
		}
	}
	if safefile.IsUnwritable(err) && codex.IsCaller() {
		return fmt.Errorf("%w; the sandbox does not allow this write, so start Codex with workspace-write "+
			"in the project's root, or with --add-dir %s", err, proc.Quote(existing(j.Base)))
	}
	return err
}

// Last returns the number of the last entry, or 0 if the log cannot be read.
func (j Journal[S]) Last() (seq int64) {
	_ = j.View(func(tx *store.Tx[S]) error {
		seq = tx.Head.Seq + int64(len(tx.Emitted()))
		return nil
	})
	return seq
}

// Entries visits the entries after record seq, those of an import that is not
// recorded yet included.
func (j Journal[S]) Entries(seq int64, visit func(store.Entry)) error {
	return j.read(func(base *safefile.Dir, s *store.Store[S]) error {
		_, err := s.Entries(eventlog.Position{Seq: seq}, func(entry store.Entry) error {
			visit(entry)
			seq = entry.Seq
			return nil
		})
		if err != nil {
			return err
		}
		var pending []store.Entry
		err = s.View(j.afterImport(base, func(tx *store.Tx[S]) error {
			if tx.Head.Seq <= seq {
				pending = tx.Emitted()
			}
			return nil
		}))
		for _, entry := range pending {
			if entry.Seq > seq {
				visit(entry)
			}
		}
		return err
	}, func(*store.Tx[S]) error { return nil })
}

// Verify is store.Store.Verify. The state is nil only if Base cannot be opened.
func (j Journal[S]) Verify() (tx *store.Tx[S], report store.Report, err error) {
	err = j.read(func(base *safefile.Dir, s *store.Store[S]) (err error) {
		tx, report, err = s.Verify()
		if err != nil {
			return err
		}
		return j.afterImport(base, func(*store.Tx[S]) error { return nil })(tx)
	}, func(empty *store.Tx[S]) error {
		tx = empty
		return nil
	})
	return tx, report, err
}

// existing returns dir, or the nearest folder above it that exists.
func existing(dir string) string {
	for filepath.Dir(dir) != dir {
		if _, err := os.Stat(dir); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
