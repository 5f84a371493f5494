package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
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
	Caller   string // of a call, the function that makes it
}

// Edit is a replacement that a server proposes.
type Edit struct {
	Range   Range  `json:"range"`
	NewText string `json:"newText"`
}

type aboutDocument struct {
	Document documentID `json:"textDocument"`
}

type aboutPosition struct {
	aboutDocument
	Position source.Position `json:"position"`
	Context  jsontext.Value  `json:"context,omitzero"`
	NewName  string          `json:"newName,omitempty"`
}

// ask sends a request about a place in file. more holds its other parameters.
func (s *Server) ask(ctx context.Context, method string, file *source.File, offset int, more aboutPosition, result any) error {
	if err := s.openToAsk(ctx, file); err != nil {
		return err
	}
	if _, err := s.awaitLoaded(ctx); err != nil {
		return err
	}
	more.Document.URI, more.Position = uriOf(file.Path), file.Position(offset)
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
	if s.Spec.guessesByText {
		if text, err := s.Hover(ctx, file, offset); text == "" {
			return nil, err
		}
	}
	return s.locations(ctx, "definition", file, offset, aboutPosition{})
}

// Resolves reports whether the server knows what the word at offset means.
func (s *Server) Resolves(ctx context.Context, file *source.File, offset int) bool {
	locations, _ := s.Definitions(ctx, file, offset) // it does not know a file that it cannot load
	return len(locations) > 0
}

// Implementations returns what implements the interface or method at offset.
func (s *Server) Implementations(ctx context.Context, file *source.File, offset int) ([]Location, error) {
	locations, err := s.locations(ctx, "implementation", file, offset, aboutPosition{})
	if errors.Is(err, errNoMethod) {
		err = fault.New(workspace.Unsupported, "%w; lsp_find_references on the type shows what derives from it", err)
	}
	return locations, err
}

// References returns the uses of what stands at offset.
func (s *Server) References(ctx context.Context, file *source.File, offset int, withDeclaration bool) ([]Location, error) {
	more := aboutPosition{Context: fmt.Appendf(nil, `{"includeDeclaration":%t}`, withDeclaration)}
	return s.locations(ctx, "references", file, offset, more)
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
	}
	if err := jsondoc.Unmarshal(result, &places); err != nil {
		return nil, err
	}
	locations := make([]Location, len(places))
	for i, place := range places {
		if locations[i].Position = place.Range.Start; i > 0 && place.URI == places[i-1].URI {
			locations[i].Path = locations[i-1].Path
		} else {
			locations[i].Path = pathOf(place.URI)
		}
	}
	return locations, nil
}

// Calls returns the calls of the function at offset.
func (s *Server) Calls(ctx context.Context, file *source.File, offset int) ([]Location, error) {
	var items []jsontext.Value
	if err := s.ask(ctx, "prepareCallHierarchy", file, offset, aboutPosition{}, &items); err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, fault.New(fault.InvalidInput, "%s sees no function here; for other names use lsp_find_references", s.Spec.Name)
	}
	var locations []Location
	for _, item := range items {
		var calls []struct {
			From struct {
				Name string `json:"name"`
				URI  string `json:"uri"`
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
				locations = append(locations, Location{pathOf(call.From.URI), site.Start, call.From.Name})
			}
		}
	}
	return locations, nil
}

// Rename returns, by path, the edits that give what stands at offset a new name.
func (s *Server) Rename(ctx context.Context, file *source.File, offset int, name string) (map[string][]Edit, error) {
	edits, err := s.rename(ctx, file, offset, name)
	// Servers disagree on whether a byte order mark on disk takes a column.
	opened := false
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		if other, err := source.Read(path); err == nil && other.HasBOM && s.documents[path] == nil {
			if opened = true; s.reload(ctx, path) != nil {
				break
			}
		}
	}
	if opened {
		return s.rename(ctx, file, offset, name)
	}
	return edits, err
}

func (s *Server) rename(ctx context.Context, file *source.File, offset int, name string) (map[string][]Edit, error) {
	var result struct {
		Changes         map[string][]Edit `json:"changes"`
		DocumentChanges []struct {
			aboutDocument
			Kind  string `json:"kind"`
			Edits []Edit `json:"edits"`
		} `json:"documentChanges"`
	}
	if err := s.ask(ctx, "rename", file, offset, aboutPosition{NewName: name}, &result); err != nil {
		return nil, err
	}
	edits := map[string][]Edit{}
	for _, change := range result.DocumentChanges {
		if change.Kind != "" {
			return nil, fault.New(fault.NotAllowed, "this rename would %s files, which is not supported; nothing was changed", change.Kind)
		}
		path := pathOf(change.Document.URI)
		edits[path] = append(edits[path], change.Edits...)
	}
	if len(edits) == 0 {
		for uri, list := range result.Changes {
			edits[pathOf(uri)] = list
		}
	}
	return edits, nil
}

// listOf reads an answer that may be null, one value or a list.
func listOf(raw jsontext.Value) []jsontext.Value {
	var list []jsontext.Value
	if len(raw) == 0 || jsondoc.Unmarshal(raw, &list) == nil {
		return list
	}
	return []jsontext.Value{raw}
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func pathOf(uri string) string {
	path := codex.PathOf(uri)
	volume := filepath.VolumeName(path) // servers write a drive in lower case
	return strings.ToUpper(volume) + path[len(volume):]
}
