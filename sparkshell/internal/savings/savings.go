// Package savings counts how much less a model had to read because of digests.
//
// Codex cuts a command's output to 40,000 bytes by itself, so no more than that
// can be saved on a run. What --show printed later is taken off again.
package savings

import (
	"bufio"
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"omx/shared/sparkshell"
	"omx/sparkshell/internal/store"
)

const (
	codexCut      = 40_000
	bytesPerToken = 4 // Codex's own estimate

	suffix = ".jsonl"
	// noFamily is for output that was shown without ever having had a digest.
	noFamily = "other"
)

// RecordDigest counts a digest that was printed in place of output.
func RecordDigest(id, family string, output, printed int64) {
	add(store.Savings(), sparkshell.Saving{ID: id, Family: cmp.Or(family, noFamily), Output: output, Printed: printed})
}

// RecordShown counts stored output that was printed later.
func RecordShown(log store.Stored, id string, printed int64) {
	add(log.Savings(), sparkshell.Saving{ID: id, Printed: printed})
}

// add reports no trouble: a count is not worth a line in every answer of a read-only sandbox.
func add(shelf store.Shelf, r sparkshell.Saving) {
	line, _ := json.Marshal(r)
	_ = shelf.Append(time.Now().Format(time.DateOnly)+suffix, append(line, '\n'))
}

// Row sums up some runs. Sizes are in bytes.
type Row struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Output is what the commands printed, and Baseline what Codex would have kept of it.
	Output   int64 `json:"output_bytes"`
	Baseline int64 `json:"baseline_bytes"`
	Digests  int64 `json:"digest_bytes"`
	Shown    int64 `json:"shown_bytes"`
	// Saved is Baseline less Digests and Shown. It may be negative.
	Saved  int64 `json:"saved_bytes"`
	Tokens int64 `json:"saved_tokens"`
}

func (row *Row) add(r sparkshell.Saving) {
	if r.Family == "" {
		row.Shown += min(r.Printed, codexCut)
	} else {
		row.Runs++
		row.Output += r.Output
		row.Baseline += min(r.Output, codexCut)
		row.Digests += min(r.Printed, codexCut)
	}
	row.Saved = row.Baseline - row.Digests - row.Shown
	row.Tokens = row.Saved / bytesPerToken
}

// Report is a project's savings.
type Report struct {
	Total    Row   `json:"total"`
	Days     []Row `json:"days"`     // the latest first
	Families []Row `json:"families"` // the most saved first
	// Unreadable counts the records that are damaged, and so not counted.
	Unreadable int `json:"unreadable_records"`
}

// Read sums up the records of the current project.
func Read() (Report, error) {
	report := Report{Total: Row{Name: "total"}}
	days, families := rows{}, rows{}
	familyOf := map[string]string{}
	var shown []sparkshell.Saving // a run may be shown before it ends, so their family is known only at the end
	err := store.Savings().Each("*"+suffix, func(name string, content io.Reader) error {
		lines := bufio.NewScanner(content)
		for lines.Scan() {
			var r sparkshell.Saving
			if json.Unmarshal(lines.Bytes(), &r) != nil || r.ID == "" {
				report.Unreadable++
				continue
			}
			report.Total.add(r)
			days.add(strings.TrimSuffix(name, suffix), r)
			if r.Family == "" {
				shown = append(shown, r)
			} else {
				familyOf[r.ID] = r.Family
				families.add(r.Family, r)
			}
		}
		return lines.Err()
	})
	for _, r := range shown {
		families.add(cmp.Or(familyOf[r.ID], noFamily), r)
	}
	report.Days = slices.SortedFunc(maps.Values(days), func(a, b Row) int { return cmp.Compare(b.Name, a.Name) })
	report.Families = slices.SortedFunc(maps.Values(families), func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Saved, a.Saved), cmp.Compare(a.Name, b.Name))
	})
	return report, err
}

type rows map[string]Row

func (all rows) add(name string, r sparkshell.Saving) {
	row := all[name]
	row.Name = name
	row.add(r)
	all[name] = row
}
