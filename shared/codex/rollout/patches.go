package rollout

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Patch is an apply_patch that Codex has carried out.
type Patch struct {
	ID    string // the call's
	Files []FileChange
}

// ChangeKind says what a patch did to a file.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "add"
	Deleted ChangeKind = "delete"
	Updated ChangeKind = "update"
)

// FileChange is what a patch did to one file. Paths are absolute.
type FileChange struct {
	Kind    ChangeKind
	Path    string
	MovedTo string // of an update, if it moved the file
	Diff    string // of an update: the hunks of a unified diff
	Content string // of a file that was added or deleted
}

// PatchesSince returns the patch of the call with this id and all later ones, oldest
// first. It returns none if the latest turn has no such patch.
func PatchesSince(path, id string) []Patch {
	var patches []Patch
	for record, err := range Backward(path, LookBack) {
		if err != nil || record.Kind == KindTurnStart {
			break
		}
		patch, ok := record.patch()
		if !ok {
			continue
		}
		patches = append(patches, patch)
		if patch.ID == id {
			slices.Reverse(patches)
			return patches
		}
	}
	return nil
}

func (r *Record) patch() (Patch, bool) {
	payload, ok := r.payload(KindItem)
	if !ok {
		return Patch{}, false
	}
	item := payload.Get("item")
	if item.Get("type").Str != "FileChange" || item.Get("status").Str != "completed" {
		return Patch{}, false
	}
	patch := Patch{ID: item.Get("id").Str}
	item.Get("changes").ForEach(func(path, change gjson.Result) bool {
		patch.Files = append(patch.Files, FileChange{
			Kind: ChangeKind(change.Get("type").Str), Path: path.Str, MovedTo: change.Get("move_path").Str,
			Diff: change.Get("unified_diff").Str, Content: change.Get("content").Str,
		})
		return true
	})
	return patch, true
}
