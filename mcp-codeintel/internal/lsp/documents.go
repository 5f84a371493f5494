package lsp

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/watch"
	"omx/shared/fault"
)

// maxOpen bounds the documents that stay open between calls.
const maxOpen = 100

// maxUnloaded is the number of new packages from which a restart is the quicker way to load them.
const maxUnloaded = 20

var errOutdated = errors.New("the project keeps changing under the language server; ask again")

// document is a file that the server has our copy of.
type document struct {
	text    []byte
	version int
	sentAt  time.Time
	epoch   int // the server's, when the text was sent
	lastUse int
	isC     bool // of a header whose language we had to guess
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
	if s.libraries.changed() || slices.ContainsFunc(changes, s.needsRestart) || len(changes) > maxOpen && s.Spec.disk != takesOurWord {
		return errOutdated
	}
	if len(changes) > 0 {
		s.noteChange()
		if err := s.announce(ctx, changes); err != nil {
			return err
		}
	}
	for _, change := range changes {
		delete(s.builds.excluded, change.Path)
		if change.Kind == watch.Created && s.Spec.loadsOnDemand && s.Spec.Serves(change.Path) {
			s.unloaded[filepath.Dir(change.Path)] = change.Path
		}
		if s.documents[change.Path] != nil || s.Spec.disk != takesOurWord && s.Spec.Serves(change.Path) {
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
	if len(s.unloaded) > maxUnloaded {
		return errOutdated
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

func (s *Server) noteChange() {
	s.epoch++
	s.mentions, s.compiled = mentions{}, nil
	clear(s.builds.others)
	clear(s.mentioned)
}

func (s *Server) needsRestart(change watch.Change) bool {
	return slices.Contains(s.Spec.restartOn, filepath.Base(change.Path)) ||
		change.Kind != watch.Changed && s.Spec.disk == needsRestart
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
		params.Changes = append(params.Changes, event{uriOf(change.Path), change.Kind})
	}
	return s.notify(ctx, "workspace/didChangeWatchedFiles", params)
}

func (s *Server) reload(ctx context.Context, path string) error {
	file, err := source.Read(path)
	if err != nil || !s.mayRead(path) {
		return s.close(ctx, path)
	}
	_, err = s.open(ctx, file)
	return err
}

// open makes file the server's copy.
func (s *Server) open(ctx context.Context, file *source.File) (*document, error) {
	s.clock++
	d := s.documents[file.Path]
	if d != nil {
		if d.lastUse = s.clock; bytes.Equal(d.text, file.Text) {
			return d, nil
		}
		s.noteChange()
		return d, s.resend(ctx, file, d)
	}
	if s.Spec.usesNode {
		s.libraries.addNode(file.Path, s.Root)
	}
	// The clock makes a version that no earlier opening of the file has had.
	d = &document{text: file.Text, version: s.clock, sentAt: time.Now(), epoch: s.epoch, lastUse: s.clock}
	s.documents[file.Path] = d
	if s.guessesLanguage(file.Path) {
		if err := s.declareLanguage(ctx, file.Path, d); err != nil {
			return nil, err
		}
	}
	var params struct {
		Document struct {
			documentID
			Text string `json:"text"`
		} `json:"textDocument"`
	}
	params.Document.documentID = documentID{uriOf(file.Path), d.version, s.Spec.languageID(file.Path)}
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
	}{documentID{URI: uriOf(file.Path), Version: d.version}, []whole{{validText(file.Text)}}, true, true})
}

// validText replaces each byte that is not UTF-8 by one character, as columns count it.
func validText(text []byte) string { return string(bytes.Runes(text)) }

func (s *Server) close(ctx context.Context, path string) error {
	if s.documents[path] == nil {
		return nil
	}
	delete(s.documents, path)
	clear(s.mentioned)
	return s.notify(ctx, "textDocument/didClose", aboutDocument{documentID{URI: uriOf(path)}})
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
