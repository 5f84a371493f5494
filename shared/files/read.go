package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
)

// sniffSize is how much of a file is searched for the NUL that marks it as binary, as in git.
const sniffSize = 8000

// Visitor receives the content of Tree.Files[index]. The bytes are reused once it returns.
type Visitor func(index int, content []byte)

// Read passes each text file of the tree to a visitor, in parallel and in no
// order. newVisitor is called once for each goroutine, one call after another,
// so a visitor can keep state without a lock.
//
// Binary files are passed over. Text files that are larger than maxBytes, and
// files that cannot be read, are returned, so that the caller can say what it
// has not seen.
func (t Tree) Read(ctx context.Context, maxBytes int64, newVisitor func() Visitor) (unread []string, err error) {
	var (
		next    atomic.Int64
		running sync.WaitGroup
		mu      sync.Mutex
	)
	for range min(workers(), len(t.Files)) {
		visit := newVisitor()
		running.Go(func() {
			var buffer bytes.Buffer
			for ctx.Err() == nil {
				index := int(next.Add(1) - 1)
				if index >= len(t.Files) {
					return
				}
				isText, err := readInto(&buffer, filepath.Join(t.Root, t.Files[index]), maxBytes)
				if err != nil {
					mu.Lock()
					unread = append(unread, t.Files[index])
					mu.Unlock()
				} else if isText {
					visit(index, buffer.Bytes())
				}
			}
		})
	}
	running.Wait()
	slices.Sort(unread)
	return unread, ctx.Err()
}

func readInto(buffer *bytes.Buffer, path string, maxBytes int64) (isText bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	buffer.Reset()
	size, err := buffer.ReadFrom(io.LimitReader(file, sniffSize))
	if err != nil || bytes.IndexByte(buffer.Bytes(), 0) >= 0 {
		return false, err
	}
	if size == sniffSize {
		_, err = buffer.ReadFrom(io.LimitReader(file, maxBytes+1-size))
	}
	if int64(buffer.Len()) > maxBytes {
		return true, errors.New("file too large")
	}
	return true, err
}
