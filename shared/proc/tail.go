package proc

import "sync"

// Tail keeps the last Size bytes of a process's output, to explain its failure.
// It may be read while the process still writes.
type Tail struct {
	Size int

	mu   sync.Mutex
	kept []byte
}

// Write implements io.Writer.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.Size):]
	return len(p), nil
}

// String returns what is kept, which may start inside a character.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
