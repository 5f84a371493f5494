package codex

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// SandboxCapability is the experimental MCP capability that makes Codex
// describe its sandbox in each call.
const SandboxCapability = "codex/sandbox-state-meta"

// Caller is who made a tool call. All but SessionID is known only over MCP: on
// the command line we run inside the caller's sandbox ourselves.
type Caller struct {
	SessionID    string
	Dir          string         // the session's working directory
	Sandboxed    bool           // the caller cannot write everywhere
	SandboxMode  string         // "read-only", "workspace-write" or "danger-full-access"
	SandboxState jsontext.Value // for `codex sandbox --sandbox-state-json`
	Executable   string         // the calling Codex's own binary
}

// CallerFromMeta reads the _meta object of an MCP call.
func CallerFromMeta(meta []byte) (Caller, error) {
	var wire struct {
		SessionID string `json:"sessionId"`
		Turn      struct {
			SessionID   string `json:"session_id"`
			SandboxMode string `json:"sandbox_mode"`
		} `json:"x-codex-turn-metadata"`
		State    jsontext.Value `json:"codex/sandbox-state"`
		OldState jsontext.Value `json:"codex/sandbox-state-meta"`
		Launcher struct {
			Executable string `json:"codexExecutable"`
		} `json:"codex/sandbox-launcher"`
	}
	if err := json.Unmarshal(meta, &wire); err != nil {
		return Caller{}, fmt.Errorf("reading the call's _meta: %w", err)
	}
	caller := Caller{
		SessionID:    cmp.Or(wire.SessionID, wire.Turn.SessionID),
		SandboxMode:  wire.Turn.SandboxMode,
		Sandboxed:    wire.Turn.SandboxMode != "" && wire.Turn.SandboxMode != "danger-full-access",
		SandboxState: wire.State,
		Executable:   wire.Launcher.Executable,
	}
	if caller.SandboxState == nil {
		caller.SandboxState = wire.OldState
	}
	if caller.SandboxState == nil {
		return caller, nil
	}
	var state struct {
		Cwd     string `json:"sandboxCwd"`
		Profile struct {
			FileSystem struct {
				Type string `json:"type"`
			} `json:"file_system"`
		} `json:"permissionProfile"`
	}
	if err := json.Unmarshal(caller.SandboxState, &state); err != nil {
		return Caller{}, fmt.Errorf("reading the call's sandbox state: %w", err)
	}
	caller.Dir = PathOf(state.Cwd)
	caller.Sandboxed = caller.Sandboxed || state.Profile.FileSystem.Type == "restricted"
	return caller, nil
}

// PathOf returns the path that Codex wrote either plainly or as a file URI.
func PathOf(location string) string {
	uri, err := url.Parse(location)
	if err != nil || uri.Scheme != "file" {
		return location
	}
	if drivePath := strings.TrimPrefix(uri.Path, "/"); filepath.VolumeName(drivePath) != "" {
		return filepath.FromSlash(drivePath)
	}
	return filepath.FromSlash(uri.Path)
}
