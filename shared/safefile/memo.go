package safefile

import (
	"bytes"
	"sync/atomic"
)

// A smaller file is parsed in no time, so it does not displace a large one.
const worthRemembering = 16 << 10

// Memo spares a server the parsing of the large file that it saw last. It goes by
// the file's bytes, so any edit shows at once. Neither those nor the value may be
// changed afterwards. The zero value is ready.
type Memo[T any] struct{ last atomic.Pointer[parsed[T]] }

type parsed[T any] struct {
	data  []byte
	value T
}

// Parse returns what parse makes, or has made, of data.
func (m *Memo[T]) Parse(data []byte, parse func([]byte) (T, error)) (T, error) {
	if last := m.last.Load(); last != nil && bytes.Equal(last.data, data) {
		return last.value, nil
	}
	value, err := parse(data)
	if err == nil {
		m.Keep(data, value)
	}
	return value, err
}

// Keep notes that data parses to value.
func (m *Memo[T]) Keep(data []byte, value T) {
	if len(data) >= worthRemembering {
		m.last.Store(&parsed[T]{data, value})
	}
}
