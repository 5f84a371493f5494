package goal

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"omx/runtimecore/internal/baseline"
	"omx/runtimecore/internal/journal"
	"omx/runtimecore/store"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/goals"
	"omx/shared/project"
	"omx/shared/worktree"
)

type transaction = store.Tx[*State]

// Ledger is a project's goals. It has no cache, so every call checks the whole chain,
// and compares it with the seal.
type Ledger struct {
	Root string // where checks run

	log        journal.Journal[*State]
	sealFolder string // empty if the user has no state folder
	session    string // the calling Codex session, or empty for a person
}

// Here names the ledger of the working directory's project.
func Here() (Ledger, error) {
	found, err := project.Find(".")
	if err != nil {
		return Ledger{}, err
	}
	return In(goals.Project(found, ".")), nil
}

// In names the ledger of a project.
func In(p project.Project) Ledger {
	ledger := Ledger{
		Root:    p.Root,
		log:     journalIn(p.DataPath()),
		session: cmp.Or(codex.SessionID(), os.Getenv("CODEX_THREAD_ID")),
	}
	ledger.log.Import = importUpstream
	if folder, err := goals.SealFolder(p.Root); err == nil {
		ledger.sealFolder = folder
	}
	return ledger
}

func journalIn(folder string) journal.Journal[*State] {
	return journal.Journal[*State]{Base: folder, Machine: machine(), Options: store.Options{Name: goals.LedgerName, NoCache: true}}
}

// Read returns the state, and any loss of the ledger's end that is not on record yet.
func (l Ledger) Read() (state *State, loss *store.Loss, err error) {
	sealed, err := l.readSealIfDifferent()
	if err != nil {
		return nil, nil, err
	}
	err = l.log.View(func(tx *transaction) error {
		state, loss = tx.State, tx.Loss // without a cache, the state outlives the call
		return l.compare(sealed, tx)
	})
	return state, loss, sealed.explain(err)
}

// Find returns one goal as it stands.
func (l Ledger) Find(id string) (Goal, error) {
	state, _, err := l.Read()
	if err != nil {
		return Goal{}, err
	}
	return state.Find(id)
}

// Entries visits the entries after record seq.
func (l Ledger) Entries(seq int64, visit func(store.Entry)) error { return l.log.Entries(seq, visit) }

// Verify is Read, and also checks that the ledger reaches its checkpoint. On damage,
// the state up to there comes with the error.
func (l Ledger) Verify() (*store.Tx[*State], store.Report, error) {
	sealed, err := l.readSeal()
	if err != nil {
		return nil, store.Report{}, err
	}
	tx, report, err := l.log.Verify()
	if err == nil {
		err = l.compare(sealed, tx)
	}
	return tx, report, sealed.explain(err)
}

// Add records a new goal with the baseline of its tests. It also returns the patterns
// of add.Protect that match no file.
func (l Ledger) Add(ctx context.Context, add Add) (goal Goal, unmatched []string, err error) {
	if _, err := add.event(""); err != nil {
		return Goal{}, nil, err
	}
	files, err := baseline.Take(ctx, l.Root, baseline.Scope{Checks: add.Checks, Protect: add.Protect}, nil)
	if err != nil {
		return Goal{}, nil, err
	}
	add.baseline, err = l.saveBaseline(files)
	if err != nil {
		return Goal{}, nil, err
	}
	goal, err = l.Do(ctx, add)
	return goal, slices.DeleteFunc(slices.Clone(add.Protect), files.Matches), err
}

// Amend records an amendment, and adds to the baseline the files that it brings into scope.
func (l Ledger) Amend(ctx context.Context, amend Amend) (Goal, error) {
	before, err := l.prepare(ctx, func(s *State) (Goal, error) { return s.Find(amend.ID) })
	if err != nil {
		return Goal{}, err
	}
	if amend.Checks != nil || amend.Protect != nil {
		amend.baseline, err = l.widenBaseline(ctx, before, amend.appliedTo(before))
		if err != nil {
			return Goal{}, err
		}
	}
	after, err := l.Do(ctx, amend)
	if err == nil && len(after.Refused) > len(before.Refused) {
		err = fault.New(fault.NotAllowed, "%s is sealed: a person added it, and only a person outside Codex can amend it. They will see this attempt. "+
			"If a check is wrong, say why with `%s`", after.ID, Suggest("block "+after.ID+" --reason WHY"))
	}
	return after, err
}

// Do records a command's events, and returns its goal as it then stands.
func (l Ledger) Do(ctx context.Context, command Command) (goal Goal, err error) {
	_, adds := command.(Add)
	err = l.update(ctx, adds, func(tx *transaction, by actor) error {
		events, err := command.decide(tx.State, by)
		if err == nil {
			err = tx.Emit(events...)
		}
		if err == nil {
			goal, err = tx.State.Find(IDOf(events[0]))
		}
		return err
	})
	return goal, err
}

// prepare finds a goal as a write would, so that a ledger which cannot be written
// shows before any long work.
func (l Ledger) prepare(ctx context.Context, find func(*State) (Goal, error)) (goal Goal, err error) {
	err = l.update(ctx, false, func(tx *transaction, _ actor) (err error) {
		goal, err = find(tx.State)
		return err
	})
	return goal, err
}

// Tree returns a function for ClaimOf, which hashes the working tree at most once.
func (l Ledger) Tree(ctx context.Context) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		tree, err := worktree.Read(ctx, l.Root)
		return tree.Hash, err
	})
}
