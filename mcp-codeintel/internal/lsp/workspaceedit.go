package lsp

import (
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/edit"
	"omx/shared/project"
)

// Edit is a replacement that a server proposes.
type Edit struct {
	Range   Range  `json:"range"`
	NewText string `json:"newText"`
}

// WorkspaceEdit is all that a server proposes for one rename.
type WorkspaceEdit struct {
	Edits      map[string][]Edit // by the path that a file has before any operation
	Operations []edit.Operation
}

type wireEdit struct {
	Changes         map[string][]Edit `json:"changes"`
	DocumentChanges []struct {
		aboutDocument
		Edits  []Edit             `json:"edits"`
		Kind   edit.OperationKind `json:"kind"`
		URI    string             `json:"uri"`
		OldURI string             `json:"oldUri"`
		NewURI string             `json:"newUri"`
	} `json:"documentChanges"`
}

func (w wireEdit) decode() WorkspaceEdit {
	e := WorkspaceEdit{Edits: map[string][]Edit{}}
	for _, change := range w.DocumentChanges {
		switch change.Kind {
		case "":
			path := e.formerPath(pathOf(change.Document.URI))
			e.Edits[path] = append(e.Edits[path], change.Edits...)
		case edit.Move:
			e.Operations = append(e.Operations, edit.Operation{Kind: edit.Move, Path: pathOf(change.OldURI), To: pathOf(change.NewURI)})
		default:
			e.Operations = append(e.Operations, edit.Operation{Kind: change.Kind, Path: pathOf(change.URI)})
		}
	}
	if len(e.Edits) == 0 {
		for uri, list := range w.Changes {
			e.Edits[pathOf(uri)] = list
		}
	}
	return e
}

// formerPath undoes the moves so far: a server may edit a file under its new name.
func (e WorkspaceEdit) formerPath(path string) string {
	for _, move := range slices.Backward(e.Operations) {
		if move.Kind == edit.Move && project.Contains(move.To, path) {
			path = filepath.Join(move.Path, strings.TrimPrefix(path, move.To))
		}
	}
	return path
}
