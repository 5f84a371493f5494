// Package outbox carries requests to the supervisor through files, since a sandboxed
// worker can reach neither tmux nor a socket. The asker puts ID.request in its own
// folder, and the supervisor answers with ID.reply beside it. The folder alone says
// who asked, and nothing in it is trusted.
package outbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/watch"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

const (
	version       = 1
	requestSuffix = ".request"
	replySuffix   = ".reply"

	// MaxRequest is the size of the largest request, in bytes.
	MaxRequest = 1 << 20
	maxReply   = 64 << 20
	// patience is how long an asker waits for a supervisor to come back.
	patience = 2 * time.Minute
)

// Request asks for one operation.
type Request struct {
	Version   int            `json:"v"`
	Operation string         `json:"operation"`
	Input     jsontext.Value `json:"input"`
}

type reply struct {
	Data  jsontext.Value `json:"data,omitzero"`
	Code  fault.Code     `json:"code,omitempty"`
	Error string         `json:"error,omitempty"`
}

// Box is an open outbox.
type Box struct{ dir *safefile.Dir }

// Open opens an outbox, and makes it if need be.
func Open(path string) (Box, error) {
	dir, err := safefile.Create(path)
	return Box{dir}, err
}

// Close releases the folder.
func (b Box) Close() { b.dir.Close() }

// Ask leaves a request and waits for its answer, for as long as supervised says
// that one can come, and a while longer.
func (b Box) Ask(ctx context.Context, operation string, input jsontext.Value, supervised func() bool) (jsontext.Value, error) {
	id := rand.Text()
	if len(input) > MaxRequest-100 {
		return nil, fault.New(fault.TooLarge, "the input is over the limit of %d bytes", MaxRequest)
	}
	if err := b.put(id+requestSuffix, Request{version, operation, input}); err != nil {
		return nil, fmt.Errorf("writing to the outbox: %w", err)
	}
	// Most answers come sooner than a watch could be set up and taken down again.
	for range 20 {
		time.Sleep(time.Millisecond)
		if data, answered, err := b.collect(id); answered {
			return data, err
		}
	}
	changes := watch.New(b.dir.Path("."))
	defer changes.Close()
	for lastAlive := time.Now(); time.Since(lastAlive) < patience; {
		if data, answered, err := b.collect(id); answered {
			return data, err
		}
		if err := changes.Wait(ctx, time.Second); err != nil {
			return nil, err
		}
		if supervised() {
			lastAlive = time.Now()
		}
	}
	return nil, fault.New(fault.Busy, "the team's supervisor is not running; the request stays queued, and is carried out when the leader starts one")
}

func (b Box) collect(id string) (data jsontext.Value, answered bool, err error) {
	// The request is looked at first, because it goes only after the reply has been put.
	_, requestErr := b.dir.Root().Lstat(id + requestSuffix)
	text, err := b.dir.Read(id+replySuffix, maxReply)
	if errors.Is(err, fs.ErrNotExist) {
		if errors.Is(requestErr, fs.ErrNotExist) {
			return nil, true, fault.New(fault.Busy, "the supervisor could not write its answer, as on a full disk; the request may have been carried out, so look before you ask again")
		}
		return nil, false, nil
	}
	var answer reply
	if err == nil {
		err = jsondoc.Unmarshal(text, &answer)
	}
	_ = b.dir.Root().Remove(id + requestSuffix)
	_ = b.dir.Root().Remove(id + replySuffix)
	if answer.Code != "" {
		err = fault.New(answer.Code, "%s", answer.Error)
	}
	return answer.Data, true, err
}

// Waiting returns the ids of the requests that have no answer yet.
func (b Box) Waiting() []string {
	entries, _ := b.dir.List(".") // a worker that breaks its outbox only silences itself
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), requestSuffix); ok && len(id) <= 64 && entry.Type().IsRegular() {
			ids = append(ids, strings.ToValidUTF8(id, ""))
		}
	}
	return ids
}

// Read returns a request. The error is fs.ErrNotExist if it has been answered.
func (b Box) Read(id string) (Request, error) {
	var request Request
	text, err := b.dir.Read(id+requestSuffix, MaxRequest)
	if err != nil {
		return request, err
	}
	if err := jsondoc.Unmarshal(text, &request); err != nil {
		return request, fault.New(fault.InvalidInput, "reading the request: %w", err)
	}
	if request.Version != version {
		return request, fault.New(fault.InvalidInput, "the request has version %d, and the supervisor reads version %d", request.Version, version)
	}
	return request, nil
}

// Answer gives a request its data or its failure, and takes it away.
func (b Box) Answer(id string, data jsontext.Value, failure error) error {
	answer := reply{Data: data}
	if failure != nil {
		answer = reply{Code: fault.CodeOf(failure), Error: strings.ToValidUTF8(failure.Error(), "?")}
	}
	defer b.dir.Root().Remove(id + requestSuffix) //nolint:errcheck // the asker may have been first
	return b.put(id+replySuffix, answer)
}

// Clear drops what a worker that is gone has left.
func (b Box) Clear() {
	entries, _ := b.dir.List(".")
	for _, entry := range entries {
		_ = b.dir.Root().Remove(entry.Name())
	}
}

// put makes a file appear whole. It does not sync: the log is what has to last.
func (b Box) put(name string, value any) error {
	data, err := jsondoc.Marshal(value)
	if err != nil {
		return err
	}
	temp := rand.Text() + ".tmp"
	file, err := b.dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = b.dir.Root().Remove(temp)
		return err
	}
	return b.dir.Root().Rename(temp, name)
}
