package goal

// A seal is a copy of the ledger, and of its sealed goals' baselines, in the user's state
// folder. Only processes outside Codex's sandbox write it: a person's commands, and the
// Stop hook. The ledger has to begin with the seal's records, and its later ones may not
// change a sealed goal.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"omx/runtimecore/internal/baseline"
	"omx/runtimecore/store"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/goals"
	"omx/shared/safefile"
)

const sealLock = "seal"

// seal is the zero value for a project that has none.
type seal struct {
	head  eventlog.Position
	goals []Goal // the sealed ones
}

// SealError says how the ledger differs from its seal.
type SealError struct {
	Cause string
	Goals []Goal // the sealed goals, as the seal has them

	// onlyBehind is set if the ledger has nothing that the seal lacks.
	onlyBehind bool
	err        error
}

func (e *SealError) Error() string {
	var names []string
	for _, goal := range e.Goals[max(0, len(e.Goals)-warnedChanges):] {
		names = append(names, goal.ID)
	}
	return fmt.Sprintf("the goal ledger does not match its seal: %s; `%s` restores it, with %s",
		e.Cause, Suggest("recover"), strings.Join(names, ", "))
}

func (e *SealError) Unwrap() error { return e.err }

func (s seal) mismatch(cause string, onlyBehind bool, err error) error {
	return fault.New(fault.Damaged, "%w", &SealError{cause, s.goals, onlyBehind, err})
}

// explain adds to an error about a damaged record that the seal can repair it.
func (s seal) explain(err error) error {
	if damage, ok := errors.AsType[*eventlog.DamageError](err); ok && len(s.goals) > 0 && !IsSealError(err) {
		return s.mismatch(fmt.Sprintf("record %d: %v", damage.Seq, damage.Cause), false, err)
	}
	return err
}

// IsSealError reports whether `recover` would repair what err is about.
func IsSealError(err error) bool {
	_, ok := errors.AsType[*SealError](err)
	return ok
}

func sealedGoals(state *State) []Goal {
	return slices.DeleteFunc(state.Goals(), func(g Goal) bool { return !g.Sealed })
}

// readSeal has to come before the ledger is read, which is then never the older of the two.
func (l Ledger) readSeal() (sealed seal, err error) {
	if _, err := os.Stat(l.sealFolder); err != nil {
		return seal{}, nil
	}
	err = journalIn(l.sealFolder).View(func(tx *transaction) error {
		sealed = seal{tx.Head, sealedGoals(tx.State)}
		return nil
	})
	switch {
	case errors.Is(err, fs.ErrPermission):
		return seal{}, nil // a sandbox hides it; the Stop hook still compares
	case err != nil:
		return seal{}, fmt.Errorf("the goals' seal cannot be read: %w; `%s` deletes it", err, Suggest("recover --forget"))
	}
	return sealed, nil
}

// readSealIfDifferent spares a read the second replay in the usual case, where the seal
// is an exact copy and there is nothing to compare.
func (l Ledger) readSealIfDifferent() (seal, error) {
	sealed, err := os.ReadFile(filepath.Join(l.sealFolder, goals.LedgerFile))
	if err != nil {
		return l.readSeal()
	}
	if data, err := safefile.Open(l.log.Base); err == nil {
		defer data.Close()
		if records, _ := data.Read(goals.LedgerFile, int64(len(sealed))); bytes.Equal(records, sealed) {
			return seal{}, nil
		}
	}
	return l.readSeal()
}

// compare returns a SealError if the ledger has departed from the seal.
func (l Ledger) compare(sealed seal, tx *transaction) error {
	if len(sealed.goals) == 0 {
		return nil
	}
	if tx.Head.Seq == 0 {
		return sealed.mismatch("it was deleted", true, nil)
	}
	if tx.Head.Seq < sealed.head.Seq && hasRecord(journalIn(l.sealFolder).Entries, tx.Head) {
		return sealed.mismatch("its last records were removed", true, nil)
	}
	if tx.Head.Hash != sealed.head.Hash && !hasRecord(l.log.Entries, sealed.head) {
		return sealed.mismatch("it was rewritten", false, nil)
	}
	for _, then := range sealed.goals {
		if now, _ := tx.State.goals.Get(then.ID); !asksTheSame(then, now) {
			return sealed.mismatch(fmt.Sprintf("%s was changed by someone who cannot write the seal", then.ID), false, nil)
		}
	}
	return nil
}

func hasRecord(entries func(int64, func(store.Entry)) error, at eventlog.Position) (found bool) {
	_ = entries(at.Seq-1, func(entry store.Entry) { found = found || (entry.Seq == at.Seq && entry.Hash == at.Hash) })
	return found
}

// asksTheSame compares all of a sealed goal that only a person may change.
func asksTheSame(then, now Goal) bool {
	givenUp := func(g Goal) bool { return g.Status == Abandoned && g.AbandonedBy == "" }
	sameWords := then.Title == now.Title && then.Objective == now.Objective
	sameChecks := slices.Equal(then.Checks, now.Checks) && then.ChecksHash == now.ChecksHash
	sameFiles := slices.Equal(then.Protect, now.Protect) && then.Baseline == now.Baseline
	return now.Sealed && sameWords && sameChecks && sameFiles && givenUp(then) == givenUp(now)
}

// update gives work a ledger that matches its seal. If the caller is a person, the seal
// then follows the ledger; create says to make one if there is none.
func (l Ledger) update(ctx context.Context, create bool, work func(*transaction, actor) error) error {
	if l.session != "" || (!create && !l.needsSeal()) {
		return l.updateAs(ctx, nil, work)
	}
	locked := false
	err := l.withSeal(ctx, func(folder *safefile.Dir) error {
		locked = true
		err := l.updateAs(ctx, folder, work)
		if mismatch, ok := errors.AsType[*SealError](err); ok && mismatch.onlyBehind {
			if _, err := l.Recover(ctx); err != nil {
				return err
			}
			return l.updateAs(ctx, folder, work)
		}
		return err
	})
	if !locked && fault.CodeOf(err) != fault.Busy && ctx.Err() == nil {
		return l.updateAs(ctx, nil, work) // the seal cannot be written
	}
	return err
}

// needsSeal is also true after the project has moved, when its seal is under another name.
func (l Ledger) needsSeal() bool {
	if _, err := os.Stat(l.sealFolder); err == nil {
		return true
	}
	state, _, err := l.Read()
	return err == nil && len(sealedGoals(state)) > 0
}

func (l Ledger) withSeal(ctx context.Context, work func(folder *safefile.Dir) error) error {
	if l.sealFolder == "" {
		return errors.New("there is no folder for the user's state")
	}
	folder, err := safefile.Create(l.sealFolder)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.WithLock(ctx, sealLock, work)
}

// updateAs also writes the seal, unless its folder is nil.
func (l Ledger) updateAs(ctx context.Context, folder *safefile.Dir, work func(*transaction, actor) error) error {
	sealed, err := l.readSeal()
	if err != nil {
		return err
	}
	var done *transaction
	err = l.log.Update(ctx, func(tx *transaction) error {
		if err := l.compare(sealed, tx); err != nil {
			return err
		}
		done = tx
		return work(tx, actor{l.session, folder != nil})
	})
	if err != nil || folder == nil || done.Head.Hash == sealed.head.Hash {
		return sealed.explain(err)
	}
	if err := l.writeSeal(folder, done); err != nil {
		return fmt.Errorf("the ledger has the change, but its seal does not: %w", err)
	}
	return nil
}

// AdvanceSeal lets the seal, if there is one, cover what agents have added to the ledger.
func (l Ledger) AdvanceSeal(ctx context.Context) error {
	sealed, err := l.readSealIfDifferent()
	if err != nil || len(sealed.goals) == 0 {
		return err
	}
	return l.withSeal(ctx, func(folder *safefile.Dir) error {
		sealed, err := l.readSeal()
		if err != nil {
			return err
		}
		return l.log.View(func(tx *transaction) error {
			if err := l.compare(sealed, tx); err != nil || tx.Head.Hash == sealed.head.Hash {
				return err
			}
			return l.writeSeal(folder, tx)
		})
	})
}

func (l Ledger) writeSeal(folder *safefile.Dir, tx *transaction) error {
	data, err := safefile.Open(l.log.Base)
	if err != nil {
		return err
	}
	defer data.Close()
	records, err := data.Read(goals.LedgerFile, goals.MaxLedger)
	if err != nil {
		return err
	}
	if int64(len(records)) < tx.Head.Offset {
		return errors.New("the ledger was cut meanwhile")
	}
	if err := folder.MkdirPrivate(path.Dir(goals.LedgerFile)); err != nil {
		return err
	}
	sealed := sealedGoals(tx.State)
	if err := copyBaselines(data, folder, sealed); err != nil {
		return err
	}
	if err := folder.Replace(goals.LedgerFile, records[:tx.Head.Offset], 0o600); err != nil {
		return err
	}
	if slices.ContainsFunc(sealed, Goal.Open) {
		return folder.Replace(goals.UnfinishedMark, []byte(l.Root+"\n"), 0o600)
	}
	return folder.Remove(goals.UnfinishedMark)
}

// copyBaselines passes over one that is gone, which the goal's next run reports.
func copyBaselines(from, to *safefile.Dir, of []Goal) error {
	for _, goal := range of {
		if baseline.Exists(to, goal.Baseline) {
			continue
		}
		if encoded, err := baseline.Load(from, goal.Baseline); err == nil {
			if err := encoded.Save(to); err != nil {
				return err
			}
		}
	}
	return nil
}
