package setup

import (
	"errors"
	"fmt"
	"io/fs"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
	"omx/shared/project"
)

// A plan is every change of one run, worked out and checked before any is written.
type plan struct {
	user, target *scope.Scope
	receipt      *receipt
	undoing      bool
	edits        []*edit
	notes        []string
}

// An edit is the new text of one file.
type edit struct {
	scope.File
	after   string
	newMode fs.FileMode // for a file that does not exist yet
	report  []string
	backup  string // where the old text was saved
}

func (e *edit) changed() bool { return e.after != e.Text }

func (e *edit) reportf(format string, args ...any) {
	e.report = append(e.report, fmt.Sprintf(format, args...))
}

// newPlan reads the scope's files and lets fill decide on the edits.
func newPlan(kind string, fill func(*plan) error) (*plan, error) {
	user, err := scope.LoadUser()
	if err != nil {
		return nil, err
	}
	p := &plan{user: user, target: user}
	if kind == scope.Project {
		p.target, err = scope.LoadProject(user)
		if err != nil {
			return nil, err
		}
		if p.target == nil {
			return nil, errors.New("this folder holds your own Codex settings: go to a project, or use --scope user")
		}
	}
	p.receipt, err = loadReceipt(user.Root)
	if err != nil {
		return nil, err
	}
	if err := fill(p); err != nil {
		return nil, err
	}
	return p, p.confine()
}

func (p *plan) edit(file scope.File, newMode fs.FileMode) *edit {
	e := &edit{File: file, after: file.Text, newMode: newMode}
	p.edits = append(p.edits, e)
	return e
}

// editServers calls change for each product that has a server, with the receipt's record of it.
func (p *plan) editServers(products []product.Product, change func(*edit, product.Product, *codexconfig.Registration) error) error {
	e := p.edit(p.target.ConfigFile, 0o600)
	records := p.receipt.file(e.Real).Servers
	for _, item := range products {
		if item.Server == nil {
			continue
		}
		record := records[item.Server.Name]
		if err := change(e, item, &record); err != nil {
			return fmt.Errorf("%s: %w", e.Path, err)
		}
		if p.undoing {
			delete(records, item.Server.Name)
		} else {
			records[item.Server.Name] = record
		}
	}
	e.after = p.target.Config.String()
	return nil
}

func (p *plan) changes() []*edit {
	var changes []*edit
	for _, e := range p.edits {
		if e.changed() {
			changes = append(changes, e)
		}
	}
	return changes
}

// checkWritable refuses a read-only file, which a rename would replace all the same.
func (p *plan) checkWritable() error {
	for _, e := range p.changes() {
		if e.Exists && e.Mode&0o200 == 0 {
			return fmt.Errorf("%s is read-only: make it writable, or copy the changes from --dry-run into its source", e.Real)
		}
	}
	return nil
}

// confine refuses a project's file that is a link to somewhere else: a cloned
// repository must not be able to aim our edits at the user's other files.
func (p *plan) confine() error {
	for _, e := range p.changes() {
		if p.target.Kind == scope.Project && !project.Contains(p.target.Root, e.Real) {
			return fmt.Errorf("%s leads out of the project, to %s: replace the link with a file, or use --scope user", e.Path, e.Real)
		}
	}
	return nil
}
