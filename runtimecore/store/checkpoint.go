package store

import (
	"fmt"
	"os"

	"omx/shared/eventlog"
	"omx/shared/jsondoc"
)

const (
	lossType          = "loss"
	checkpointVersion = 1
)

// Loss names acknowledged records that went missing from the end of the log.
type Loss struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`

	lastOnly bool // they are all of the last Update
}

// String says which records were lost.
func (l Loss) String() string {
	if l.From == l.To {
		return fmt.Sprintf("record %d was lost from the end of the log", l.From)
	}
	return fmt.Sprintf("records %d to %d were lost from the end of the log", l.From, l.To)
}

// checkpoint names the last record outside the log, since deleting the last
// records does not break the hash chain.
type checkpoint struct {
	Version int    `json:"v"`
	First   int64  `json:"first"` // the first record of the last Update
	Seq     int64  `json:"seq"`
	Hash    string `json:"hash"`
}

func (s *Store[S]) checkpointName() string { return s.options.Name + ".checkpoint" }

// loadCheckpoint returns the zero value for a missing or unreadable file, which
// is what a power cut can leave.
func (s *Store[S]) loadCheckpoint() checkpoint {
	var saved checkpoint
	data, err := s.dir.Read(s.checkpointName(), 4<<10)
	if err != nil || jsondoc.Unmarshal(data, &saved) != nil || saved.Version != checkpointVersion {
		return checkpoint{}
	}
	return saved
}

// saveCheckpoint neither syncs nor fails: the events are on disk by now, and an
// older checkpoint is still a true one. The caller holds the log's lock.
func (s *Store[S]) saveCheckpoint(first int64, head eventlog.Position) {
	data, _ := jsondoc.Marshal(checkpoint{checkpointVersion, first, head.Seq, head.Hash})
	temp := s.checkpointName() + ".tmp"
	file, err := s.dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return
	}
	_, err = file.Write(append(data, '\n'))
	if file.Close() == nil && err == nil {
		_ = s.dir.Root().Rename(temp, s.checkpointName())
	}
}

func (s *Store[S]) lossError(loss Loss) error {
	return s.checkpointError(loss.From, fmt.Errorf("it was removed: the log once reached record %d", loss.To))
}

func (s *Store[S]) checkpointError(seq int64, cause error) error {
	return s.damage(seq, cause, "restore the file, or delete "+s.dir.Path(s.checkpointName())+" to accept it as it is")
}
