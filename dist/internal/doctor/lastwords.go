package doctor

import (
	"strings"
	"sync"
)

// lastWords keeps the end of what a server writes to stderr, to explain its failure.
type lastWords struct {
	mu   sync.Mutex
	tail []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	const limit = 400
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, p...)
	w.tail = w.tail[max(0, len(w.tail)-limit):]
	return len(p), nil
}

// String returns the text on one line.
func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(strings.Fields(string(w.tail)), " ")
}
