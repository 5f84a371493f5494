package project

import (
	"errors"
	"io/fs"
	"slices"

	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

// sessionFile is written by upstream's launcher, and never by us.
const sessionFile = "state/session.json"

// Session returns the session whose state a call uses, or "" for the root scope.
// That is the calling Codex session, unless session.json names it by another id
// or the caller has no identity. data is the open .omx folder.
func Session(data *safefile.Dir, callerID string) (string, error) {
	if callerID != "" {
		if err := CheckName("the caller's session id", callerID); err != nil {
			return "", err
		}
	}
	pointer, err := jsondoc.Load(data, sessionFile, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return callerID, nil
	}
	if err != nil {
		return "", err
	}
	id := pointer.Text("session_id")
	names := []string{pointer.Text("native_session_id"), pointer.Text("codex_session_id"), pointer.Text("owner_codex_session_id")}
	if id == "" || (callerID != "" && !slices.Contains(names, callerID)) {
		return callerID, nil
	}
	if err := CheckName("session_id", id); err != nil {
		return "", fault.New(fault.Damaged, "%s: %w", data.Path(sessionFile), err)
	}
	return id, nil
}
