// Package githead reads where a checkout's HEAD is and where it has been, without starting git.
package githead

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"omx/shared/safefile"
)

const (
	logName     = "logs/HEAD"
	longestPath = 8 << 10
	mostLog     = 1 << 20
)

// Folder is the folder in which git keeps one checkout's HEAD and index.
type Folder string

// Of returns the folder of the checkout at top.
func Of(top string) Folder {
	pointer, isLinked := strings.CutPrefix(read(top, ".git"), "gitdir:")
	pointer = strings.TrimSpace(pointer)
	switch {
	case !isLinked:
		return Folder(filepath.Join(top, ".git"))
	case filepath.IsAbs(pointer):
		return Folder(filepath.Clean(pointer))
	}
	return Folder(filepath.Join(top, pointer))
}

// Branch returns the branch that is checked out, or "" if there is none.
func (f Folder) Branch() string {
	const inReftable = ".invalid" // the name is then in a binary file
	branch, ok := strings.CutPrefix(strings.TrimSpace(read(string(f), "HEAD")), "ref: refs/heads/")
	if !ok || branch == inReftable {
		return ""
	}
	return branch
}

// Move is a line in the log of where HEAD has been.
type Move struct {
	Commit string
	Time   time.Time // in whole seconds
	Reason string    // such as "commit: ..." or "reset: moving to HEAD"
}

// SwitchedTo returns the branch or commit that the move checked out, or "" for another kind of move.
func (m Move) SwitchedTo() string {
	if !strings.HasPrefix(m.Reason, "checkout: moving from ") {
		return ""
	}
	return m.Reason[strings.LastIndexByte(m.Reason, ' ')+1:]
}

// LogSize returns the offset at which the next move will be logged.
func (f Folder) LogSize() int64 {
	info, err := os.Stat(filepath.Join(string(f), logName))
	if err != nil {
		return 0
	}
	return info.Size()
}

// Moves returns the moves from an offset of the log on, oldest first.
func (f Folder) Moves(offset int64) []Move {
	dir, err := safefile.Open(string(f))
	if err != nil {
		return nil
	}
	defer dir.Close()
	log, err := dir.OpenFile(logName, os.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer log.Close()
	text, _ := io.ReadAll(io.NewSectionReader(log, max(offset, 0), mostLog))
	var moves []Move
	for line := range strings.Lines(string(text)) {
		// A line is "OLD NEW NAME <MAIL> SECONDS ZONE", a tab, and the reason.
		header, reason, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		fields := strings.Fields(header)
		if len(fields) < 5 || len(fields[0]) != len(fields[1]) {
			continue // the offset was inside this line
		}
		seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64)
		moves = append(moves, Move{fields[1], time.Unix(seconds, 0), reason})
	}
	return moves
}

func read(folder, name string) string {
	dir, err := safefile.Open(folder)
	if err != nil {
		return ""
	}
	defer dir.Close()
	content, _ := dir.Read(name, longestPath)
	return string(content)
}
