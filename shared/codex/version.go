package codex

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Version is a release of Codex: major, minor and patch number.
type Version [3]int

// Oldest returns the first release that has all that we need. The last to arrive was the PreModelRequest hook.
func Oldest() Version { return Version{0, 164, 0} }

// VersionOf asks a Codex program for its version.
func VersionOf(ctx context.Context, program string) (Version, error) {
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return Version{}, fmt.Errorf("%s --version: %w", program, err)
	}
	var v Version
	if _, err := fmt.Sscanf(string(output), "codex-cli %d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return Version{}, fmt.Errorf("%s --version printed %.80q", program, strings.TrimSpace(string(output)))
	}
	return v, nil
}

// IsTooOld reports whether v comes before [Oldest]. A build from source calls itself 0.0.0, and is taken to be new.
func (v Version) IsTooOld() bool {
	oldest := Oldest()
	return v != Version{} && slices.Compare(v[:], oldest[:]) < 0
}

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }
