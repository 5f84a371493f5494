package lsp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// Range is a stretch of a file.
type Range struct {
	Start source.Position `json:"start"`
	End   source.Position `json:"end"`
}

// Location is a place in a file.
type Location struct {
	Path     string
	Position source.Position
}

type aboutDocument struct {
	Document documentID `json:"textDocument"`
}

type aboutPosition struct {
	aboutDocument
	Position source.Position   `json:"position"`
	Context  *referenceContext `json:"context,omitzero"`
	NewName  string            `json:"newName,omitempty"`
}

type referenceContext struct {
	WithDeclaration bool `json:"includeDeclaration"`
}

// ask sends a request about a place in file. more holds its other parameters.
func (s *Server) ask(ctx context.Context, method string, file *source.File, offset int, more aboutPosition, result any) error {
	if err := s.adapter.ready(ctx, file); err != nil {
		return err
	}
	if _, err := s.awaitLoaded(ctx); err != nil {
		return err
	}
	more.Document.URI, more.Position = codex.URIOf(file.Path), file.Position(offset)
	return s.call(ctx, "textDocument/"+method, more, result)
}

// Hover returns the type and documentation of what stands at offset.
func (s *Server) Hover(ctx context.Context, file *source.File, offset int) (string, error) {
	var result struct {
		Contents jsontext.Value `json:"contents"`
	}
	if err := s.ask(ctx, "hover", file, offset, aboutPosition{}, &result); err != nil {
		return "", err
	}
	return hoverText(result.Contents), nil
}

func hoverText(contents jsontext.Value) string {
	var parts []string
	for _, raw := range listOf(contents) {
		var markup struct {
			Value string `json:"value"`
		}
		if jsondoc.Unmarshal(raw, &markup.Value) == nil || jsondoc.Unmarshal(raw, &markup) == nil {
			parts = append(parts, markup.Value)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// Definitions returns where what stands at offset is defined.
func (s *Server) Definitions(ctx context.Context, file *source.File, offset int) ([]Location, error) {
	return s.adapter.definitions(ctx, file, offset)
}

// Implementations returns what implements the interface or method at offset.
func (s *Server) Implementations(ctx context.Context, file *source.File, offset int) ([]Location, error) {
	locations, err := s.locations(ctx, "implementation", file, offset, aboutPosition{})
	if errors.Is(err, errNoMethod) {
		err = fault.New(workspace.Unsupported, "%w", err)
	}
	return locations, err
}

// References returns the uses of what stands at offset.
func (s *Server) References(ctx context.Context, file *source.File, offset int, withDeclaration bool) ([]Location, error) {
	return s.adapter.references(ctx, file, offset, withDeclaration)
}

func (s *Server) locations(ctx context.Context, method string, file *source.File, offset int, more aboutPosition) ([]Location, error) {
	var result jsontext.Value
	if err := s.ask(ctx, method, file, offset, more, &result); err != nil {
		return nil, err
	}
	locations, err := locationsOf(result)
	if err != nil {
		return nil, fmt.Errorf("reading the answer of %s: %w", s.Spec.Name, err)
	}
	return locations, nil
}

func locationsOf(result jsontext.Value) ([]Location, error) {
	if result.Kind() == '{' {
		result = slices.Concat([]byte("["), result, []byte("]"))
	}
	var places []struct {
		URI   string `json:"uri"`
		Range Range  `json:"range"`
		// Some servers send a LocationLink, whatever the client announces.
		TargetURI  string `json:"targetUri"`
		TargetName Range  `json:"targetSelectionRange"`
	}
	if err := jsondoc.Unmarshal(result, &places); err != nil {
		return nil, err
	}
	locations := make([]Location, len(places))
	var lastURI, lastPath string
	for i, place := range places {
		if place.TargetURI != "" {
			place.URI, place.Range = place.TargetURI, place.TargetName
		}
		if place.URI == "" {
			return nil, errors.New("a place names no file")
		}
		if place.URI != lastURI {
			lastURI, lastPath = place.URI, pathOf(place.URI)
		}
		locations[i] = Location{lastPath, place.Range.Start}
	}
	return locations, nil
}

// ErrNoCalls is the error of Calls if the server lists the calls of nothing, or not of this symbol.
var ErrNoCalls = errors.New("lists no calls of this")

// Calls returns the calls of the function at offset. Each place is at the name, or
// at the start of the expression that ends with it.
func (s *Server) Calls(ctx context.Context, file *source.File, offset int) ([]Location, error) {
	var items []jsontext.Value
	err := s.ask(ctx, "prepareCallHierarchy", file, offset, aboutPosition{}, &items)
	if err != nil && (ctx.Err() != nil || !s.isAlive()) {
		return nil, err
	}
	if len(items) == 0 {
		return nil, fmt.Errorf("%s %w", s.Spec.Name, ErrNoCalls)
	}
	var locations []Location
	for _, item := range items {
		var calls []struct {
			From struct {
				URI string `json:"uri"`
			} `json:"from"`
			Sites []Range `json:"fromRanges"`
		}
		params := struct {
			Item jsontext.Value `json:"item"`
		}{item}
		if err := s.call(ctx, "callHierarchy/incomingCalls", params, &calls); err != nil {
			return nil, err
		}
		for _, call := range calls {
			for _, site := range call.Sites {
				locations = append(locations, Location{pathOf(call.From.URI), site.Start})
			}
		}
	}
	return locations, nil
}

// Rename returns what gives the symbol at offset a new name.
func (s *Server) Rename(ctx context.Context, file *source.File, offset int, name string) (WorkspaceEdit, error) {
	return s.adapter.rename(ctx, file, offset, name)
}

// wordAt returns the identifier at a location, or "" if its file cannot be read.
func (s *Server) wordAt(l Location) string {
	file, err := s.workspace.Read(l.Path)
	if err != nil {
		return ""
	}
	word, _ := file.WordAt(file.Offset(l.Position))
	return word
}

// listOf reads an answer that may be null, one value or a list.
func listOf(raw jsontext.Value) []jsontext.Value {
	var list []jsontext.Value
	if len(raw) == 0 || jsondoc.Unmarshal(raw, &list) == nil {
		return list
	}
	return []jsontext.Value{raw}
}

func pathOf(uri string) string {
	path := codex.PathOf(uri)
	volume := filepath.VolumeName(path) // servers write a drive in lower case
	return strings.ToUpper(volume) + path[len(volume):]
}
