package codex

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"time"
)

const historyInterval = 200 * time.Millisecond

// OnMessage returns a context that also ends when the person next sends a message to the
// session from the terminal interface. Codex adds a message to history.jsonl at once, and to
// the rollout only when the model is about to get it. With history turned off, none is seen.
func OnMessage(ctx context.Context, sessionID string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	home, err := Home()
	if err != nil {
		return ctx, cancel
	}
	path := filepath.Join(home, "history.jsonl")
	var offset int64
	if info, err := os.Stat(path); err == nil {
		offset = info.Size()
	}
	go func() {
		for !bytes.Contains(readFrom(path, offset), []byte(`"session_id":"`+sessionID+`"`)) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(historyInterval):
			}
		}
		cancel()
	}()
	return ctx, cancel
}

// readFrom returns what a file has from offset on, or nothing if it cannot be read.
func readFrom(path string, offset int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, offset, maxHookEvent))
	return text
}
