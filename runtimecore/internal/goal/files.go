package goal

// Beside the ledger lie each goal's baseline, and the digest of its last failure.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"omx/runtimecore/internal/baseline"
	"omx/shared/goals"
	"omx/shared/page"
	"omx/shared/safefile"
)

const (
	maxChanges = 100     // that a run records
	maxDigest  = 6 << 10 // bytes that are kept of a failed run's digests
)

func scopeOf(g Goal) baseline.Scope { return baseline.Scope{Checks: g.Checks, Protect: g.Protect} }

func (l Ledger) saveBaseline(files baseline.Baseline) (id string, err error) {
	encoded, err := files.Encode()
	if err != nil {
		return "", err
	}
	return encoded.ID(), l.log.InFolder(encoded.Save)
}

// loadBaseline looks in the project, and then in the seal.
func (l Ledger) loadBaseline(id string) (baseline.Baseline, error) {
	for _, location := range []string{l.log.Base, l.sealFolder} {
		folder, err := safefile.Open(location)
		if err != nil {
			continue
		}
		encoded, err := baseline.Load(folder, id)
		folder.Close()
		if err == nil {
			return encoded.Decode()
		}
	}
	return nil, fs.ErrNotExist
}

// widenBaseline returns "" if the goal's baseline is lost, since a new one would hide that.
func (l Ledger) widenBaseline(ctx context.Context, g Goal, amended Add) (id string, err error) {
	scope := baseline.Scope{Checks: amended.Checks, Protect: amended.Protect}
	var files baseline.Baseline
	if g.Baseline == "" {
		files, err = baseline.Take(ctx, l.Root, scope, nil)
	} else {
		files, err = l.loadBaseline(g.Baseline)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		if err == nil {
			files, err = files.Widen(ctx, l.Root, scopeOf(g), scope)
		}
	}
	if err != nil {
		return "", err
	}
	return l.saveBaseline(files)
}

// changesOf compares a goal's tests and check scripts with its baseline.
func (l Ledger) changesOf(ctx context.Context, g Goal) ([]baseline.Change, error) {
	if g.Baseline == "" {
		return nil, nil // it was imported, or an earlier release added it
	}
	before, err := l.loadBaseline(g.Baseline)
	if errors.Is(err, fs.ErrNotExist) {
		return []baseline.Change{{Path: ".omx/goals/baselines", Kind: baseline.Deleted, Protected: len(g.Protect) > 0}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the baseline of %s: %w", g.ID, err)
	}
	after, err := baseline.Take(ctx, l.Root, scopeOf(g), before)
	if err != nil {
		return nil, err
	}
	changes := baseline.Changes(before, after, g.Protect)
	firstUnprotected := slices.IndexFunc(append(changes, baseline.Change{}), func(c baseline.Change) bool { return !c.Protected })
	return slices.Insert(changes, firstUnprotected, baseline.NewPrograms(g.Checks, g.CreatedAt)...), nil
}

func failureFile(g Goal) string { return fmt.Sprintf("%s/G%03d.txt", goals.Failures, numberOf(g.ID)) }

// keepFailure stores the digests of a run, or deletes the earlier ones if there are
// none. The run itself is on record already, so an error here is dropped.
func (l Ledger) keepFailure(g Goal, run *Run) {
	failures := run.Failures()
	var text []byte
	for _, failure := range failures {
		if len(failures) > 1 {
			text = fmt.Appendf(text, "$ %s\n", page.Line(failure.Command, warningBytes))
		}
		text = fmt.Appendf(text, "%s\n", failure.Digest)
	}
	_ = l.log.InFolder(func(data *safefile.Dir) error {
		if len(text) == 0 {
			return data.Remove(failureFile(g))
		}
		if err := data.MkdirPrivate(goals.Failures); err != nil {
			return err
		}
		return data.Replace(failureFile(g), []byte(page.Clip(string(text), maxDigest)), 0o600)
	})
}

// LastFailure returns the digest of a goal's last run if that failed, or else "".
func (l Ledger) LastFailure(g Goal) string {
	data, err := safefile.Open(l.log.Base)
	if err != nil {
		return ""
	}
	defer data.Close()
	if text, err := data.Read(failureFile(g), maxDigest); err == nil && g.FailedLastRun() {
		return string(text)
	}
	return ""
}
