// Package pane reads a tmux pane, and tells what is new in it since the last look.
package pane

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"strings"

	"omx/shared/codex"
	"omx/shared/tmux"
	"omx/sparkshell/internal/store"
)

// history is how many rows of scrollback are compared with the last look. It is
// more than tmux keeps by default, so output that repeats is still seen as new.
const history = 5000

// Look is one reading of a pane.
type Look struct {
	ID    string
	Lines []string
	// Seen counts the lines at the start that the last look had too.
	Seen int
	// Hash stands for the pane's text. LastHash is "" if there was no last look.
	Hash, LastHash string

	file   string
	hashes []uint64
}

// Take reads the pane that target names. Each Codex session has its own last look.
func Take(ctx context.Context, target string) (*Look, error) {
	pane, err := tmux.Client{}.Capture(ctx, target, history)
	if err != nil {
		return nil, fmt.Errorf("reading pane %s: %w", target, err)
	}
	look := &Look{
		ID:    pane.ID,
		Lines: pane.Lines,
		file:  fmt.Sprintf("%016x.seen", hash(strings.Join([]string{pane.Server, pane.ID, codex.SessionID()}, " "))),
	}
	for _, line := range pane.Lines {
		look.hashes = append(look.hashes, hash(line))
	}
	look.Hash = fmt.Sprintf("%016x", hash(string(encode(look.hashes))))
	// Without a readable last look, everything is new.
	_ = store.Panes().Each(look.file, func(_ string, content io.Reader) error {
		stored, err := io.ReadAll(io.LimitReader(content, 1<<20))
		if err == nil && look.LastHash == "" {
			look.LastHash = fmt.Sprintf("%016x", hash(string(stored)))
			look.Seen = overlap(decode(stored), look.hashes, pane.Height)
		}
		return err
	})
	return look, nil
}

// Remember makes this the last look. Only hashes of the lines are stored.
func (l *Look) Remember() error {
	return store.Panes().Replace(l.file, encode(l.hashes))
}

// overlap returns how many lines at the start of now were there before.
//
// A pane's text changes in two ways: old lines leave the top, and the screen,
// the last height lines, is written to. When in doubt a line counts as new.
func overlap(before, now []uint64, height int) int {
	best := commonPrefix(before, now)
	if best < len(before)-height {
		best = 0 // the scrollback differs, so this is a likeness by chance
	}
	// The top line may have lost its start, so it takes no part.
	for gone := 1; gone < len(before) && len(before)-gone+1 > best && len(now) > 0; gone++ {
		rest := before[gone:]
		if same := commonPrefix(rest, now[1:]); same > height && same >= len(rest)-height {
			best = max(best, 1+same)
		}
	}
	return best
}

func commonPrefix(a, b []uint64) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func hash(text string) uint64 {
	sum := fnv.New64a()
	sum.Write([]byte(text))
	return sum.Sum64()
}

func encode(hashes []uint64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, hashes) // numbers always encode
	return data
}

func decode(data []byte) []uint64 {
	hashes := make([]uint64, len(data)/8)
	_, _ = binary.Decode(data, binary.LittleEndian, hashes) // data is long enough
	return hashes
}
