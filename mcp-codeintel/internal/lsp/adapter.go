package lsp

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/watch"
)

// adapter is all that differs from one language server to the next. Each running
// server has its own, which embeds standard and replaces what its server needs.
type adapter interface {
	lifecycle
	questions
}

// lifecycle keeps a server in step with the project.
type lifecycle interface {
	// start runs before the server does.
	start(ctx context.Context) startup
	// observe sees each message that the server sends unasked, under the listener's lock.
	observe(method string, m message)
	// loaded reports, under that lock, whether an answer would cover the whole
	// project, and what the server says is wrong with it.
	loaded() (isLoaded bool, trouble string)
	// changed learns of edits on disk. It fails with errOutdated if the server has to restart.
	changed(changes []watch.Change) error
	// opening runs before a file is first sent.
	opening(ctx context.Context, file *source.File) error
}

// questions is the requests that some server answers in a way of its own.
type questions interface {
	// ready opens a file to ask about. It fails if the answers would be wrong.
	ready(ctx context.Context, file *source.File) error
	// cover makes the server search the files that have a name. It returns why it still may not.
	cover(ctx context.Context, users []*source.File) (doubt string, err error)
	diagnose(ctx context.Context, file *source.File) (Report, error)
	probe(file *source.File, report Report) probe
	definitions(ctx context.Context, file *source.File, offset int) ([]Location, error)
	references(ctx context.Context, file *source.File, offset int, withDeclaration bool) ([]Location, error)
	rename(ctx context.Context, file *source.File, offset int, name string) (WorkspaceEdit, error)
}

// startup is what a server is told when it starts.
type startup struct {
	options  string                    // initializationOptions, as JSON
	settings map[string]jsontext.Value // by section
	// pullsDiagnostics is set if the server answers textDocument/diagnostic, whatever it announces.
	pullsDiagnostics bool
}

// standard is the adapter of a server that needs nothing but the protocol.
type standard struct{ *Server }

func (standard) start(context.Context) startup { return startup{} }

func (standard) observe(string, message) {}

func (s standard) loaded() (bool, string) { return len(s.heard.working) == 0, "" }

func (standard) changed([]watch.Change) error { return nil }

func (standard) opening(context.Context, *source.File) error { return nil }

func (s standard) ready(ctx context.Context, file *source.File) error {
	_, err := s.open(ctx, file)
	return err
}

func (standard) cover(context.Context, []*source.File) (string, error) { return "", nil }

func (s standard) diagnose(ctx context.Context, file *source.File) (Report, error) {
	return s.pulledOrPushed(ctx, file)
}

func (standard) probe(*source.File, Report) probe { return probe{} }

func (s standard) definitions(ctx context.Context, file *source.File, offset int) ([]Location, error) {
	return s.locations(ctx, "definition", file, offset, aboutPosition{})
}

func (s standard) references(ctx context.Context, file *source.File, offset int, withDeclaration bool) ([]Location, error) {
	return s.locations(ctx, "references", file, offset, aboutPosition{Context: &referenceContext{withDeclaration}})
}

func (s standard) rename(ctx context.Context, file *source.File, offset int, name string) (WorkspaceEdit, error) {
	var result wireEdit
	if err := s.ask(ctx, "rename", file, offset, aboutPosition{NewName: name}, &result); err != nil {
		return WorkspaceEdit{}, err
	}
	return result.decode(), nil
}
