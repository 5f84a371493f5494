package goal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"omx/shared/fault"
	"omx/shared/goals"
	"omx/shared/safefile"
)

// Recovered is what Recover did.
type Recovered struct {
	Cause    string `json:"cause,omitzero"`     // empty if the ledger matched its seal
	SetAside string `json:"set_aside,omitzero"` // where the replaced ledger is now
}

// Recover replaces a ledger that does not match its seal by the seal's copy, and
// records that it did. An agent may do so too, since the seal is only read.
func (l Ledger) Recover(ctx context.Context) (recovered Recovered, err error) {
	if _, _, err := l.Verify(); !IsSealError(err) {
		return Recovered{}, err
	}
	err = l.log.InFolder(func(data *safefile.Dir) error {
		return data.WithLock(ctx, "goal-recovery", func(data *safefile.Dir) error {
			_, _, err := l.Verify()
			mismatch, ok := errors.AsType[*SealError](err)
			if !ok {
				return err
			}
			recovered.Cause = mismatch.Cause
			recovered.SetAside, err = l.restore(data, mismatch.Goals)
			if err != nil {
				return err
			}
			return l.log.Update(ctx, func(tx *transaction) error { return tx.Emit(LedgerRecovered{mismatch.Cause, l.session}) })
		})
	})
	return recovered, err
}

func (l Ledger) restore(data *safefile.Dir, sealed []Goal) (setAside string, err error) {
	folder, err := safefile.Open(l.sealFolder)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	records, err := folder.Read(goals.LedgerFile, goals.MaxLedger)
	if err != nil {
		return "", err
	}
	aside := goals.LedgerFile + ".replaced-" + time.Now().UTC().Format("20060102-150405.000")
	if err := data.Root().Rename(goals.LedgerFile, aside); err == nil {
		setAside = data.Path(aside)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return setAside, errors.Join(
		data.Remove(goals.LedgerName+".checkpoint"),
		copyBaselines(folder, data, sealed),
		data.Replace(goals.LedgerFile, records, 0o600),
	)
}

// ForgetSeal deletes the seal, so that the ledger counts as it is. Only a person may.
func (l Ledger) ForgetSeal() error {
	if l.session != "" {
		return fault.New(fault.NotAllowed, "only a person outside Codex can delete the seal; `%s` restores the ledger from it", Suggest("recover"))
	}
	return os.RemoveAll(l.sealFolder)
}
