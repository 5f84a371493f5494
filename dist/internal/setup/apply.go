package setup

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"omx/shared/project"
	"omx/shared/safefile"
)

// run plans, writes and reports. A dry run, and one with nothing to do, create nothing.
func run(ctx context.Context, out io.Writer, options Options, fill func(*plan) error) (*plan, error) {
	p, err := newPlan(options.Scope, fill)
	if err != nil {
		return nil, fmt.Errorf("%w (nothing was changed)", err)
	}
	if !options.DryRun && len(p.changes()) > 0 {
		if err := p.checkWritable(); err != nil {
			return nil, err
		}
		err = withOwnFolder(ctx, p.user.Root, func(own *safefile.Dir) error {
			// Another run may have finished while we waited for the lock.
			p, err = newPlan(options.Scope, fill)
			if err != nil {
				return err
			}
			return p.apply(own)
		})
		if err != nil {
			return nil, err
		}
	}
	p.print(out, options.DryRun)
	return p, nil
}

func withOwnFolder(ctx context.Context, codexHome string, work func(*safefile.Dir) error) error {
	home, err := safefile.Create(codexHome)
	if err != nil {
		return err
	}
	defer home.Close()
	if err := home.MkdirPrivate(ownFolder); err != nil {
		return err
	}
	own, err := safefile.Open(home.Path(ownFolder))
	if err != nil {
		return err
	}
	defer own.Close()
	return own.WithLock(ctx, "setup", work)
}

// apply writes in an order that can be cut off anywhere and run again:
// the receipt learns of an edit before it is made, and forgets it only once it is undone.
func (p *plan) apply(own *safefile.Dir) error {
	stamp := time.Now().UTC().Format("20060102T150405.000000Z")
	for _, e := range p.changes() {
		if !e.Exists {
			p.receipt.file(e.Real).Created = true
			continue
		}
		name := "backups/" + filepath.Base(e.Path) + "." + stamp + ".bak"
		if err := own.Replace(name, []byte(e.Text), 0o600); err != nil {
			return err
		}
		e.backup = own.Path(name)
	}
	if !p.undoing {
		if err := p.receipt.save(own); err != nil {
			return err
		}
	}
	for _, e := range p.changes() {
		if err := p.write(e); err != nil {
			return err
		}
	}
	return p.receipt.save(own)
}

func (p *plan) write(e *edit) error {
	folder, name := filepath.Split(e.Real)
	dir, err := safefile.Create(filepath.Clean(folder))
	if err != nil {
		return err
	}
	record := p.receipt.file(e.Real)
	if e.after != "" || !record.Created {
		defer dir.Close()
		return dir.Replace(name, []byte(e.after), e.newMode)
	}

	record.Created = false
	err = dir.Remove(name)
	dir.Close()
	p.removeEmptyFolders(filepath.Clean(folder))
	return err
}

// removeEmptyFolders removes dir and the folders around it, up to the scope's root, while they are empty.
func (p *plan) removeEmptyFolders(dir string) {
	for dir != p.target.Root && project.Contains(p.target.Root, dir) && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}

func (p *plan) print(out io.Writer, dryRun bool) {
	for _, e := range p.edits {
		if len(e.report) == 0 {
			continue
		}
		fmt.Fprintln(out, e.Path)
		for _, line := range e.report {
			fmt.Fprintln(out, "  "+line)
		}
		if e.backup != "" {
			fmt.Fprintln(out, "  backup: "+e.backup)
		}
		if dryRun && e.changed() {
			fmt.Fprintf(out, "\n%s\n", udiff.Unified(e.Path, e.Path, e.Text, e.after))
		}
	}
	for _, note := range p.notes {
		fmt.Fprintln(out, note)
	}
	switch {
	case len(p.changes()) == 0:
		fmt.Fprintln(out, "Nothing to change.")
	case dryRun:
		fmt.Fprintln(out, "Dry run: nothing was written.")
	}
}
