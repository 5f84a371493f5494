package savings

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// tableDays is how many days the table lists.
const tableDays = 14

// Table renders the report for a person.
func (r Report) Table() string {
	if len(r.Days) == 0 && r.Unreadable == 0 {
		return "No digest has been printed in this project yet.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	section := func(title string, rows []Row) {
		fmt.Fprintf(table, "%s\truns\toutput\tafter cut\tdigests\tshown later\tsaved\t~tokens\n", title)
		for _, row := range rows {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n",
				row.Name, row.Runs, row.Output, row.Baseline, row.Digests, row.Shown, row.Saved, row.Tokens)
		}
		fmt.Fprintln(table)
	}
	section("day", r.Days[:min(len(r.Days), tableDays)])
	section("family", append(r.Families, r.Total))
	table.Flush()

	fmt.Fprintf(&text, "Sizes are bytes. Saved is the output after Codex's own %d-byte cut, less digests and --show.\n", codexCut)
	if len(r.Days) > tableDays {
		fmt.Fprintf(&text, "The families cover all %d days, which --json lists.\n", len(r.Days))
	}
	if r.Unreadable > 0 {
		fmt.Fprintf(&text, "Damaged records, not counted: %d.\n", r.Unreadable)
	}
	return text.String()
}
