package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/engine"
	"omx/runtimecore/internal/statedir"
	"omx/runtimecore/internal/wire"
	"omx/runtimecore/store"
	"omx/shared/cliapp"
	"omx/shared/eventlog"
	"omx/shared/project"
)

func runtimeCommands() []*cli.Command {
	stateDir := &cli.StringFlag{Name: "state-dir", Usage: "keep the log in `DIR`", DefaultText: "the project's .omx/state"}
	return []*cli.Command{
		{
			Name: "exec", Usage: "record a command's event if the transition is legal, and print it",
			ArgsUsage:   "JSON, or - to read it from stdin",
			Description: `For example: exec '{"command":"QueueDispatch","request_id":"r1","target":"worker-1"}'. See schema for the rest.`,
			Flags:       []cli.Flag{stateDir, switchFlag("compact", "then move the log's events to an archive"), switchFlag("json", "accepted; the output is always JSON")},
			Action:      arguments(1, 1, inStateDir(execCommand)),
		},
		{
			Name: "snapshot", Usage: "sum up the authority, backlog, workers and readiness",
			Flags: []cli.Flag{
				stateDir, jsonFlag(),
				&cli.Int64Flag{Name: "at", Usage: "as it stood at record `SEQ`, and at that record's time", DefaultText: "the end"},
				&cli.StringFlag{Name: "now", Usage: "judge the lease at this RFC 3339 `TIME`"},
			},
			Action: arguments(0, 0, inStateDir(printSnapshot)),
		},
		{
			Name: "log", Usage: "list the events, archived ones too",
			Flags: append(logFlags(), stateDir, jsonFlag()),
			Action: arguments(0, 0, inStateDir(func(c *cli.Context, dir statedir.Dir) error {
				return printLog(c, dir.Entries, dir.Last)
			})),
		},
		{
			Name: "verify", Usage: "check the hash chain, and that a replay gives the stored snapshot",
			Flags:  []cli.Flag{stateDir, jsonFlag()},
			Action: arguments(0, 0, inStateDir(verifyLog)),
		},
		{
			Name: "schema", Usage: "list the commands and events",
			Flags:  []cli.Flag{jsonFlag()},
			Action: arguments(0, 0, printSchema),
		},
		{
			Name: "init", Usage: "make a state folder, and import upstream's events; never empties a log", ArgsUsage: "[DIR]",
			Flags:  []cli.Flag{stateDir},
			Action: arguments(0, 1, initStateDir),
		},
	}
}

func inStateDir(action func(*cli.Context, statedir.Dir) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.IsSet("state-dir") && c.String("state-dir") == "" {
			return cliapp.Usagef("--state-dir is empty")
		}
		dir, err := stateDirAt(c.String("state-dir"))
		if err != nil {
			return err
		}
		return action(c, dir)
	}
}

// stateDirAt follows a link that the user named, and none in the default path.
func stateDirAt(path string) (statedir.Dir, error) {
	if path == "" {
		found, err := project.Find(".")
		if err != nil {
			return statedir.Dir{}, err
		}
		if data, err := found.Open(); err == nil {
			data.Close()
		} else if !errors.Is(err, os.ErrNotExist) {
			return statedir.Dir{}, err
		}
		return statedir.At(filepath.Join(found.DataPath(), "state")), nil
	}
	if resolved, err := project.RealPath(path); err == nil {
		path = resolved
	}
	path, err := filepath.Abs(path)
	return statedir.At(path), err
}

func initStateDir(c *cli.Context) error {
	if c.Args().Present() && c.IsSet("state-dir") {
		return cliapp.Usagef("give DIR or --state-dir, not both")
	}
	named := cmp.Or(c.Args().First(), c.String("state-dir"))
	dir, err := stateDirAt(named)
	if err == nil {
		err = dir.Init(c.Context)
	}
	if err == nil {
		fmt.Println("initialized state directory:", cmp.Or(named, dir.Base))
	}
	return err
}

func execCommand(c *cli.Context, dir statedir.Dir) (err error) {
	text := []byte(c.Args().First())
	if string(text) == "-" {
		text, err = io.ReadAll(io.LimitReader(os.Stdin, wire.MaxCommand+1))
		if err != nil {
			return err
		}
	}
	command, err := wire.ParseCommand(text)
	if err != nil {
		return err
	}
	events, loss, err := dir.Exec(c.Context, command)
	if err != nil {
		return err
	}
	warnOf(loss)
	for _, event := range events {
		printed, err := wire.NewEvent(engine.Events().NameOf(event), event)
		if err = cmp.Or(err, printIndented(printed)); err != nil {
			return err
		}
	}
	if c.Bool("compact") {
		if err := dir.Compact(c.Context); err != nil {
			return fmt.Errorf("the event is recorded, but the log was not compacted: %w", err)
		}
	}
	return nil
}

func printSnapshot(c *cli.Context, dir statedir.Dir) (err error) {
	var now time.Time
	if c.IsSet("now") {
		now, err = time.Parse(time.RFC3339, c.String("now"))
		if err != nil {
			return cliapp.Usagef("--now must be a time such as %s", eventlog.FormatTime(time.Now()))
		}
	}
	var snapshot engine.Snapshot
	var loss *store.Loss
	if c.IsSet("at") {
		snapshot, err = dir.SnapshotAt(c.Int64("at"), now)
	} else {
		snapshot, loss, err = dir.Snapshot(now)
	}
	if err != nil {
		return err
	}
	warnOf(loss)
	if c.Bool("json") {
		return printIndented(snapshot)
	}
	_, err = fmt.Print(snapshotText(snapshot))
	return err
}

// snapshotText is upstream's one line, and then one for each worker.
func snapshotText(s engine.Snapshot) string {
	orNone := func(text *string) string { return inert(*cmp.Or(text, new("none"))) }
	readiness := "ready"
	if !s.Readiness.Ready {
		readiness = "blocked(" + inert(strings.Join(s.Readiness.Reasons, "; ")) + ")"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "schema=%d authority=owner=%s lease_id=%s leased_until=%s stale=%t stale_reason=%s", s.SchemaVersion,
		orNone(s.Authority.Owner), orNone(s.Authority.LeaseID), orNone(s.Authority.LeasedUntil), s.Authority.Stale, orNone(s.Authority.StaleReason))
	fmt.Fprintf(&text, " backlog=pending=%d notified=%d delivered=%d failed=%d",
		s.Backlog.Pending, s.Backlog.Notified, s.Backlog.Delivered, s.Backlog.Failed)
	fmt.Fprintf(&text, " replay=cursor=%s pending_events=%d last_replayed_event_id=%s deferred_leader_notification=%t readiness=%s\n",
		orNone(s.Replay.Cursor), s.Replay.PendingEvents, orNone(s.Replay.LastReplayedEventID), s.Replay.DeferredLeaderNotification, readiness)
	for _, worker := range s.Workers {
		fmt.Fprintf(&text, "worker=%s state=%s\n", inert(worker.Name), worker.State)
	}
	return text.String()
}

// verification is the part of a verify reply that is about the log itself.
type verification struct {
	OK       bool     `json:"ok"`
	Records  int64    `json:"records"` // those that were found whole
	Head     string   `json:"head,omitzero"`
	Error    string   `json:"error,omitzero"`
	Position int64    `json:"position,omitzero"` // the first record that is not
	Notes    []string `json:"notes,omitempty"`
}

func verificationOf[S any](tx *store.Tx[S], report store.Report, err error) verification {
	result := verification{OK: err == nil, Notes: notesOf(report)}
	if tx != nil {
		result.Records, result.Head = tx.Head.Seq, tx.Head.Hash
		if pending := len(tx.Emitted()); pending > 0 && err == nil {
			result.Notes = append(result.Notes, "the next write imports "+counted(int64(pending), "event")+" from upstream's files")
		}
	}
	if err != nil {
		result.Error = err.Error()
	}
	if damage, ok := errors.AsType[*eventlog.DamageError](err); ok {
		result.Position = damage.Seq
	}
	return result
}

func (v verification) printNotes() {
	for _, note := range v.Notes {
		fmt.Println("note:", inert(note))
	}
}

func verifyLog(c *cli.Context, dir statedir.Dir) error {
	if _, err := os.Stat(dir.Base); err != nil && c.IsSet("state-dir") {
		return fmt.Errorf("there is no log to verify: %w", err)
	}
	tx, report, err := dir.Verify()
	result := verificationOf(tx, report, err)
	switch {
	case c.Bool("json"):
		return cmp.Or(printIndented(result), err)
	case err != nil:
		return err
	case result.Records == 0:
		fmt.Println("the log is empty")
	default:
		fmt.Printf("ok: %s, the chain is whole, and replay equals the snapshot; head %s\n", counted(result.Records, "record"), result.Head)
	}
	result.printNotes()
	return nil
}

func printSchema(c *cli.Context) error {
	commands, events := wire.CommandNames(), wire.EventNames()
	if c.Bool("json") {
		return printIndented(struct {
			SchemaVersion int      `json:"schema_version"`
			Commands      []string `json:"commands"`
			Events        []string `json:"events"`
			Transport     string   `json:"transport"`
		}{engine.SchemaVersion, commands, events, "tmux"})
	}
	fmt.Printf("runtime-schema=%d\ncommands=%s\nevents=%s\ntransport=tmux\n", engine.SchemaVersion, strings.Join(commands, ", "), strings.Join(events, ", "))
	fmt.Println("snapshot=authority, backlog, replay, readiness, workers")
	fmt.Printf("\nFields of each command; any other than the first three may add owner and lease_id to be fenced:\n")
	for _, transition := range engine.Transitions() {
		fmt.Printf("  %-22s %s\n", transition.CommandName, cmp.Or(strings.Join(wire.Fields(transition.Command), ", "), "(none)"))
	}
	fmt.Printf("\nThe states that may follow each state of a worker, whose first is %s:\n", engine.Starting)
	for _, state := range engine.WorkerStates() {
		fmt.Printf("  %-22s %v\n", state, state.Next())
	}
	return nil
}
