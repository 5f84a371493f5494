// Package goals holds what other products know about the goal ledger: where it and
// its seal are stored, and what omx-runtime reports to a hook.
package goals

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"omx/shared/project"
	"omx/shared/userdir"
)

// Names in a project's .omx folder, and in its seal.
const (
	LedgerName = "goals/ledger"
	LedgerFile = LedgerName + ".jsonl"
	// Failures holds the masked digest of each goal's last run, if that failed.
	Failures = "goals/failures"
	// UnfinishedMark is a file that the seal has while one of its goals is open.
	UnfinishedMark = "unfinished"
)

// MaxLedger is the size in bytes of the largest ledger that can be sealed.
const MaxLedger = 256 << 20

// SealFolder returns the folder that holds the seal of the project at root: a copy of
// its ledger that Codex's sandbox cannot write. It need not exist.
func SealFolder(root string) (string, error) {
	seals, err := userdir.State("seals")
	return filepath.Join(seals, fmt.Sprintf("%.8x", sha256.Sum256([]byte(root)))), err
}

// Project returns the project whose goals count in dir, given the one that project.Find
// found there. They differ when a project in a subfolder has lost its .omx, and only its
// seal still marks it.
func Project(found project.Project, dir string) project.Project {
	dir, err := project.RealPath(dir)
	for ; err == nil && dir != found.Root && project.Contains(found.Root, dir); dir = filepath.Dir(dir) {
		if folder, err := SealFolder(dir); err == nil && exists(filepath.Join(folder, LedgerFile)) {
			return project.Project{Root: dir}
		}
	}
	return found
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// MayConcern reports whether a Report for the session could say anything. It is
// much quicker than asking for one.
func MayConcern(p project.Project, session string) bool {
	var ledger, sealed []byte
	if data, err := p.Open(); err == nil {
		ledger, _ = data.Read(LedgerFile, MaxLedger)
		data.Close()
	}
	if folder, err := SealFolder(p.Root); err == nil {
		if exists(filepath.Join(folder, UnfinishedMark)) {
			return true
		}
		sealed, _ = os.ReadFile(filepath.Join(folder, LedgerFile))
	}
	return !bytes.HasPrefix(ledger, sealed) || bytes.Contains(ledger, fmt.Appendf(nil, `"session":%q`, session))
}

// Report is how the goals stand for one turn of a session. `omx-runtime turn` prints it.
type Report struct {
	// Open are the goals that the session started, and has neither completed nor stopped.
	Open []Unmet `json:"open,omitempty"`
	// Stopped are those that it has left blocked or failed.
	Stopped []Unmet `json:"stopped,omitempty"`
	// Waiting are those that a person or this session added, and no session has started.
	Waiting []Unmet `json:"waiting,omitempty"`
	// Progressed is set if the turn ran a command on a goal that the session has started.
	Progressed bool `json:"progressed,omitzero"`
	// Lost is set if the ledger has to be recovered from its seal.
	Lost *Unmet `json:"lost,omitzero"`
	// Notices tell the person what the turn did that could make a claim worthless.
	Notices []string `json:"notices,omitempty"`
}

// Unmet is a goal that is not met.
type Unmet struct {
	Summary string `json:"summary"`          // one sentence, for a person or a model
	Advice  string `json:"advice"`           // for the model: the last failure, and the next command
	Touched bool   `json:"touched,omitzero"` // the turn ran a command on the goal
}
