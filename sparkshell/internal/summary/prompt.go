package summary

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"omx/shared/proc"
	"omx/shared/redact"
	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/excerpt"
)

const (
	// lineBytes is what a line may take of a prompt when there are many.
	lineBytes = 1000
	// leadIn is how many lines before a quoted one are masked with it. They may
	// show it to be part of a secret, such as a private key.
	leadIn = 128
	// maskBatch is how many lines are masked at a time.
	maskBatch = 4 * leadIn
	// maskMargin is how far past its cut a long line is masked, so that the cut splits no secret.
	maskMargin = 8 << 10
)

// Run is what the model is told about.
type Run struct {
	// Argv is nil for text that no command of ours produced.
	Argv     []string
	ExitCode int
	Report   *digest.Report
	// Output has Lines lines. If it is nil, the local evidence stands in for it.
	Output io.Reader
	Lines  int
}

// limits bound the output in a prompt.
type limits struct{ lines, bytes int }

func (r Run) prompt(limit limits) (string, error) {
	var head strings.Builder
	if r.Argv != nil {
		words := make([]string, len(r.Argv))
		for i, word := range r.Argv {
			word, _ = redact.Text(word)
			words[i] = proc.Quote(word)
		}
		command, _ := redact.Text(strings.Join(words, " "))
		fmt.Fprintf(&head, "Command: %s\nExit code: %d\n", logline.Clip(strings.ToValidUTF8(command, ""), lineBytes), r.ExitCode)
	}
	fmt.Fprintf(&head, "Family: %s\n", r.Report.Family)
	if r.Output == nil {
		evidence := r.Report.Fit(limit.bytes, "").Text
		head.WriteString("The output was not kept. This is a digest of it:\n")
		r = Run{Report: &digest.Report{}, Output: strings.NewReader(evidence), Lines: strings.Count(evidence, "\n")}
	}

	order := byPriority(r.Report.EvidenceLines, r.Lines, limit.lines)
	lines, err := maskedLines(r.Output, order, max(lineBytes, limit.bytes/max(1, len(order))))
	if err != nil {
		return "", err
	}
	chosen := fit(order, lines, limit.bytes)
	fmt.Fprintf(&head, "Output, %d of %d lines:\n", len(chosen), r.Lines)
	for _, number := range slices.Sorted(maps.Keys(chosen)) {
		head.WriteString(chosen[number])
	}
	return head.String(), nil
}

// byPriority returns at most limit line numbers: the evidence, and then the
// output's two ends, which keep a quarter of the places.
func byPriority(evidence []int, total, limit int) []int {
	var order []int
	taken := map[int]bool{}
	take := func(number, room int) {
		if len(order) < room && number >= 1 && number <= total && !taken[number] {
			order, taken[number] = append(order, number), true
		}
	}
	for _, number := range evidence {
		take(number, limit-limit/4)
	}
	for i := 0; i < total && len(order) < limit; i++ {
		take(total-i, limit)
		take(1+i, limit)
	}
	return order
}

// fit numbers the lines, and returns as many as room holds. The last one is cut.
func fit(order []int, lines map[int]string, room int) map[int]string {
	chosen := map[int]string{}
	for _, number := range order {
		label := fmt.Sprintf("%d: ", number)
		if room <= len(label)+len("…\n") {
			break
		}
		chosen[number] = logline.Clip(label+lines[number], room-1) + "\n"
		room -= len(chosen[number])
	}
	return chosen
}

// maskedLines returns the wanted lines of output by number: clean, masked, and
// then cut to width bytes.
func maskedLines(output io.Reader, wanted []int, width int) (map[int]string, error) {
	lines := map[int]string{}
	ahead := slices.Sorted(slices.Values(wanted))
	var batch []string // consecutive lines, up to the current one
	var due []int      // the wanted ones among them
	err := excerpt.Scan(output, excerpt.All(), func(number int, raw []byte) error {
		if len(ahead) == 0 || number < ahead[0]-leadIn {
			return nil
		}
		batch = append(batch, logline.Clean(strings.TrimSuffix(string(raw[:min(len(raw), width+maskMargin)]), "\n")))
		if number == ahead[0] {
			due, ahead = append(due, number), ahead[1:]
		}
		gap := len(ahead) == 0 || number+1 < ahead[0]-leadIn
		if !gap && len(batch) < maskBatch {
			return nil
		}
		masked := slices.Clone(batch)
		redact.Parts(masked)
		for _, n := range due {
			lines[n] = strings.Clone(logline.Clip(masked[len(masked)-1-(number-n)], width))
		}
		due = nil
		if gap {
			batch = nil
		} else {
			batch = batch[len(batch)-leadIn:]
		}
		return nil
	})
	return lines, err
}
