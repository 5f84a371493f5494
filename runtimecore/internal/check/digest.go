package check

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/redact"
)

const (
	keptStart = 32 << 20 // bytes of output held for the digest
	keptEnd   = 1 << 20

	tailLines     = 20
	tailLineBytes = 200

	sparkshell       = "omx-sparkshell"
	sparkshellVar    = "OMX_SPARKSHELL_BIN"
	sparkshellWithin = time.Minute
)

// output keeps the start and the end of what is written to it.
type output struct {
	start, end []byte
	dropped    int
}

// Write implements io.Writer.
func (o *output) Write(p []byte) (int, error) {
	fits := min(len(p), keptStart-len(o.start))
	o.start = append(o.start, p[:fits]...)
	o.end = append(o.end, p[fits:]...)
	if len(o.end) > 2*keptEnd {
		extra := len(o.end) - keptEnd
		o.dropped += extra
		o.end = slices.Delete(o.end, 0, extra)
	}
	return len(p), nil
}

func (o *output) bytes() []byte {
	var gap []byte
	if o.dropped > 0 {
		gap = fmt.Appendf(nil, "\n[%d bytes of output were not kept]\n", o.dropped)
	}
	return slices.Concat(o.start, gap, o.end)
}

// digestOf condenses output with sparkshell, or without it to its last lines.
func digestOf(ctx context.Context, dir string, output []byte, exitCode int) string {
	if len(bytes.TrimSpace(output)) == 0 {
		return ""
	}
	digest := condense(ctx, dir, output, exitCode)
	if len(digest) == 0 {
		return tail(output)
	}
	masked, _ := redact.Text(string(digest))
	return strings.TrimRight(masked, "\r\n")
}

// condense has sparkshell run a script that prints and ends as the check did, since
// how a command ended decides what in its output matters. It returns nil on failure.
func condense(ctx context.Context, dir string, output []byte, exitCode int) []byte {
	program, err := findSparkshell()
	if err != nil {
		return nil
	}
	copyInput := "cat"
	if runtime.GOOS == "windows" {
		copyInput = "$input"
	}
	ctx, cancel := context.WithTimeout(ctx, sparkshellWithin)
	defer cancel()
	cmd := proc.GroupCommand(ctx, program, "--shell", fmt.Sprintf("%s; exit %d", copyInput, exitCode))
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(output)
	digest, _ := cmd.Output() // it exits with exitCode
	return digest
}

func findSparkshell() (string, error) {
	if named := os.Getenv(sparkshellVar); named != "" {
		return named, nil
	}
	return proc.Sibling(sparkshell)
}

func tail(output []byte) string {
	output = bytes.TrimRight(output, "\r\n")
	total := 1 + bytes.Count(output, []byte("\n"))
	// Masking comes first, since a cut could leave half of a secret unrecognised.
	masked, _ := redact.Text(string(output[max(0, len(output)-keptEnd):]))
	lines := strings.Split(masked, "\n")
	lines = lines[max(0, len(lines)-tailLines):]
	for i, line := range lines {
		if len(line) > tailLineBytes {
			lines[i] = page.Clip(line, tailLineBytes) + "…"
		}
	}
	if total > len(lines) {
		lines = slices.Insert(lines, 0, fmt.Sprintf("[the last %d of %d lines]", len(lines), total))
	}
	return strings.Join(lines, "\n")
}
