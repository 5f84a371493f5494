package safefile

import (
	"context"
	"os"
	"time"

	"omx/shared/fault"
)

// lockWait bounds the wait for a holder that is stopped or stuck.
const lockWait = 30 * time.Second

// WithLock runs work while it holds the named lock against all processes. The
// system releases the lock of a process that dies. Work writes through the Dir
// that it is given, and does not close it. Locks do not nest under one name.
func (d *Dir) WithLock(ctx context.Context, name string, work func(locked *Dir) error) error {
	if err := d.MkdirPrivate("locks"); err != nil {
		return err
	}
	file, err := d.OpenFile("locks/"+name+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := acquire(ctx, file); err != nil {
		return err
	}
	defer release(file)
	return work(&Dir{root: d.root, locked: true})
}

// acquire locks file. If it fails, it sees to it that file is closed.
func acquire(ctx context.Context, file *os.File) error {
	err := lockFile(file, false)
	if err == nil {
		return nil
	}
	if isUnsupported(err) {
		file.Close()
		return fault.New(fault.Failed, "the file system of %s has no file locks (%w), so a write could be lost; "+
			"nothing was changed. Use a local disk, or mount this one with locking", file.Name(), err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	result := make(chan error)
	go func() {
		err := lockFile(file, true)
		select {
		case result <- err:
			if err != nil {
				file.Close()
			}
		case <-ctx.Done():
			release(file)
		}
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return fault.New(fault.Busy, "another process holds %s (%w); nothing was changed, so try again", file.Name(), ctx.Err())
	}
}

// release unlocks before it closes, because a child that is being started holds
// a copy of the descriptor for a moment.
func release(file *os.File) {
	_ = unlockFile(file)
	file.Close()
}
