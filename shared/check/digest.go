package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/shared/page"
	"omx/shared/redact"
	"omx/shared/sparkshell"
)

const (
	sparkshellWithin = time.Minute

	// wholeBytes is the size up to which output is its own digest.
	wholeBytes = 2000

	// What an excerpt shows when sparkshell is not installed.
	excerptFailures  = 6 // the first lines that name a failure
	excerptContext   = 2 // lines on each side of one
	excerptTail      = 12
	excerptLineBytes = 200
)

// digest condenses output that is masked already. It is never empty.
func digest(ctx context.Context, dir string, run sparkshell.Run) string {
	output := strings.TrimRight(run.Output, " \t\n")
	if len(output) <= wholeBytes {
		return cmp.Or(output, "(no output)")
	}
	ctx, cancel := context.WithTimeout(ctx, sparkshellWithin)
	defer cancel()
	condensed, err := sparkshell.Digest(ctx, dir, run)
	if err != nil {
		return excerpt(output)
	}
	masked, _ := redact.Text(condensed) // it may quote the script
	return strings.TrimRight(masked, "\n")
}

// excerpt shows the first failures with the lines around them, and the last lines.
func excerpt(output string) string {
	lines := strings.Split(output, "\n")
	shown := make([]bool, len(lines))
	show := func(from, to int) {
		for i := max(0, from); i < min(to, len(lines)); i++ {
			shown[i] = true
		}
	}
	show(len(lines)-excerptTail, len(lines))
	for i, found := 0, 0; i < len(lines) && found < excerptFailures; i++ {
		if namesFailure(lines[i]) {
			show(i-excerptContext, i+excerptContext+1)
			found++
		}
	}

	var parts []string
	hidden := 0
	for i, line := range lines {
		if !shown[i] {
			hidden++
			continue
		}
		if hidden > 0 {
			parts = append(parts, fmt.Sprintf("[%s left out]", page.Count(hidden, "line")))
			hidden = 0
		}
		if len(line) > excerptLineBytes {
			line = page.Clip(line, excerptLineBytes) + "…"
		}
		parts = append(parts, line)
	}
	return strings.Join(parts, "\n")
}

// Gist returns about limit bytes of a digest: from just before its first failure, or
// else its end.
func Gist(digest string, limit int) string {
	if len(digest) <= limit {
		return digest
	}
	lines := strings.SplitAfter(digest, "\n")
	if first := slices.IndexFunc(lines, namesFailure); first >= 0 {
		return page.Clip(strings.Join(lines[max(0, first-excerptContext):], ""), limit) + "…"
	}
	return "…" + strings.ToValidUTF8(digest[len(digest)-limit:], "")
}

var failureMarks = []string{"FAIL", "ERROR", "Error:", "error:", "error[", "panic:", "panicked at", "not ok ", "Traceback", "✕", "✖"}

func namesFailure(line string) bool { return containsAny(line, failureMarks) }

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
