package lsp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"omx/shared/codex"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/watch"
	"omx/shared/fault"
)

// maxOpen bounds the documents that stay open between calls.
const maxOpen = 100

var errOutdated = errors.New("the project keeps changing under the language server; ask again")

// document is a file that the server has our copy of.
type document struct {
	text    []byte
	version int
	sentAt  time.Time
	epoch   int // the server's, when the text was sent
	lastUse int
}

type documentID struct {
	URI        string `json:"uri"`
	Version    int    `json:"version,omitzero"`
	LanguageID string `json:"languageId,omitempty"`
}

// sync tells the server what has happened on disk.
func (s *Server) sync(ctx context.Context) error {
	changes, err := s.tree.Changes()
	if err != nil {
		return err
	}
	isTooMuchToOpen := len(changes) > maxOpen && s.Spec.sync != syncByNotification
	if isTooMuchToOpen || s.libraries.changed() || slices.ContainsFunc(changes, s.needsRestart) {
		return errOutdated
	}
	if err := s.adapter.changed(changes); err != nil {
		return err
	}
	if len(changes) > 0 {
		s.epoch++
		if err := s.announce(ctx, changes); err != nil {
			return err
		}
	}
	for _, change := range changes {
		needsOpening := s.Spec.sync != syncByNotification && s.Spec.Serves(change.Path)
		if needsOpening || s.documents[change.Path] != nil {
			if err := s.reload(ctx, change.Path); err != nil {
				return err
			}
		}
	}
	for path := range s.documents {
		if !s.tree.Follows(path) {
			if err := s.reload(ctx, path); err != nil {
				return err
			}
		}
	}
	return s.closeOldest(ctx)
}

// CheckUnchanged fails if the disk has changed since the work began.
func (s *Server) CheckUnchanged(ctx context.Context) error {
	before := s.epoch
	if err := s.sync(ctx); err != nil || s.epoch == before {
		return err
	}
	return fault.New(fault.Busy, "files were edited meanwhile, so nothing was changed; ask again")
}

func (s *Server) needsRestart(change watch.Change) bool {
	return slices.Contains(s.Spec.restartOn, filepath.Base(change.Path)) ||
		(change.Kind != watch.Changed && s.Spec.sync == syncByRestart)
}

func (s *Server) announce(ctx context.Context, changes []watch.Change) error {
	type event struct {
		URI  string     `json:"uri"`
		Type watch.Kind `json:"type"`
	}
	var params struct {
		Changes []event `json:"changes"`
	}
	for _, change := range changes {
		params.Changes = append(params.Changes, event{codex.URIOf(change.Path), change.Kind})
	}
	return s.notify(ctx, "workspace/didChangeWatchedFiles", params)
}

func (s *Server) reload(ctx context.Context, path string) error {
	file, err := source.Read(path)
	if err != nil || !s.workspace.CanRead(path) {
		return s.close(ctx, path)
	}
	_, err = s.open(ctx, file)
	return err
}

// Pretend runs work while the server takes files for what is on disk. They need not exist there.
func (s *Server) Pretend(ctx context.Context, files []*source.File, work func() error) (err error) {
	for _, file := range files {
		if err == nil {
			_, err = s.open(ctx, file)
		}
	}
	if err == nil {
		err = work()
	}
	for _, file := range files {
		err = cmp.Or(err, s.reload(context.WithoutCancel(ctx), file.Path))
	}
	return err
}

// open makes file the server's copy.
func (s *Server) open(ctx context.Context, file *source.File) (*document, error) {
	s.clock++
	d := s.documents[file.Path]
	if d != nil {
		d.lastUse = s.clock
		if bytes.Equal(d.text, file.Text) {
			return d, nil
		}
		s.epoch++
		return d, s.resend(ctx, file, d)
	}
	if err := s.adapter.opening(ctx, file); err != nil {
		return nil, err
	}
	// The clock makes a version that no earlier opening of the file has had.
	d = &document{text: file.Text, version: s.clock, sentAt: time.Now(), epoch: s.epoch, lastUse: s.clock}
	s.documents[file.Path] = d
	var params struct {
		Document struct {
			documentID
			Text string `json:"text"`
		} `json:"textDocument"`
	}
	params.Document.documentID = documentID{codex.URIOf(file.Path), d.version, s.Spec.languageID(file)}
	params.Document.Text = validText(file.Text)
	return d, s.notify(ctx, "textDocument/didOpen", params)
}

func (s *Server) resend(ctx context.Context, file *source.File, d *document) error {
	type whole struct {
		Text string `json:"text"`
	}
	s.clock++
	d.text, d.version, d.sentAt, d.epoch = file.Text, s.clock, time.Now(), s.epoch
	return s.notify(ctx, "textDocument/didChange", struct {
		Document documentID `json:"textDocument"`
		Changes  []whole    `json:"contentChanges"`
		// clangd's own: check again even if only an included file has changed.
		WantDiagnostics bool `json:"wantDiagnostics"`
		ForceRebuild    bool `json:"forceRebuild"`
	}{documentID{URI: codex.URIOf(file.Path), Version: d.version}, []whole{{validText(file.Text)}}, true, true})
}

// validText replaces each byte that is not UTF-8 by one character, as columns count it.
func validText(text []byte) string { return string(bytes.Runes(text)) }

func (s *Server) close(ctx context.Context, path string) error {
	if s.documents[path] == nil {
		return nil
	}
	delete(s.documents, path)
	return s.notify(ctx, "textDocument/didClose", aboutDocument{documentID{URI: codex.URIOf(path)}})
}

func (s *Server) closeOldest(ctx context.Context) error {
	for len(s.documents) > maxOpen {
		oldest := ""
		for path, d := range s.documents {
			if oldest == "" || d.lastUse < s.documents[oldest].lastUse {
				oldest = path
			}
		}
		if err := s.close(ctx, oldest); err != nil {
			return err
		}
	}
	return nil
}
