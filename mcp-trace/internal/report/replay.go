package report

import (
	"fmt"
	"io"
	"strings"

	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/replay"
	"omx/mcp-trace/internal/savings"
	"omx/mcp-trace/internal/why"
	"omx/shared/page"
)

// PrintWhy writes the causes and the advice.
func PrintWhy(w io.Writer, answer *why.Why, basis replay.Basis) error {
	return write(w, whySection(answer), adviceSection(answer), notes(basisNotes(basis)))
}

// PrintSavings writes what was saved, and what would have been.
func PrintSavings(w io.Writer, saved *savings.Savings, basis replay.Basis) error {
	return write(w, append(savingsSections(saved), notes(basisNotes(basis)))...)
}

func basisNotes(basis replay.Basis) []string {
	lines := []string{apiPriceNote}
	if len(basis.Unpriced) > 0 {
		lines = append(lines, "Unpriced, and so in no sum of dollars: "+strings.Join(basis.Unpriced, ", ")+".")
	}
	return append(lines, notesOn(basis.Sources)...)
}

func whySection(answer *why.Why) section {
	if answer.Requests == 0 {
		return notes([]string{nothingFound})
	}
	causes := table{Head: []string{"Cause", "Share", "Tokens", "Cost"}, Numbers: "-###"}
	for _, part := range answer.Parts {
		causes.add(string(part.Cause), share(part.Percent), short(part.Tokens), dollars(part.USD))
		causes.Rows[len(causes.Rows)-1].Bar = part.Percent
		for _, detail := range part.Largest {
			if percent := price.Percent(detail.Tokens, answer.Total.Tokens); percent >= leastShownPercent || part.Cause == why.Instructions {
				causes.addDetail(detail.Name, share(percent), short(detail.Tokens), dollars(detail.USD))
			}
		}
	}
	headline := fmt.Sprintf("%s input tokens in %s requests, %s. A text counts once for each request that carries it.",
		short(answer.Total.Tokens), number(answer.Requests), dollars(answer.Total.USD))
	return section{Lines: []string{headline}, Tables: []table{causes}}
}

// leastShownPercent keeps small details out of the table. The JSON has them.
const leastShownPercent = 1

func adviceSection(answer *why.Why) section {
	if answer.Requests == 0 {
		return section{}
	}
	if len(answer.Changes) == 0 {
		return notes([]string{"No change would have saved much."})
	}
	lines := []string{"What to change (estimates, which overlap):"}
	for i, change := range answer.Changes {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, change.Change),
			indent+savingOf(change), indent+whereOf(change)+" "+change.How)
	}
	return notes(lines)
}

func savingOf(change why.Change) string {
	return fmt.Sprintf("Saves about %s tokens (%s, %s).", short(change.Tokens), share(change.Percent), dollars(change.USD))
}

func whereOf(change why.Change) string { return "Type this " + change.Where + ":" }

func savingsSections(saved *savings.Savings) (sections []section) {
	if saved.Measured.Requests > 0 {
		sections = append(sections, accountSection("With OMX: saved", saved.Measured))
	}
	if saved.Estimated.Requests > 0 {
		sections = append(sections, accountSection("Without OMX (an estimate, from a replay): it would have saved", saved.Estimated))
	}
	if len(sections) == 0 {
		return []section{notes([]string{nothingFound})}
	}
	projects := table{Head: []string{"Project", "Input", "Saved", "Share"}, Numbers: "-###"}
	for _, project := range saved.Projects {
		projects.add(project.Project, short(project.Input), short(project.Net), share(project.Percent))
	}
	missed := table{Head: []string{"Missed command", "Times", "Tokens", "Why"}, Numbers: "-##-"}
	for _, miss := range saved.Missed {
		missed.add(page.Line(miss.Command, 40), number(miss.Count), short(miss.Tokens), miss.Reason)
	}
	return append(sections, section{Tables: []table{projects, missed}}, notes(saved.Notes))
}

func accountSection(lead string, account savings.Account) section {
	lines := table{Head: []string{"", "Count", "Tokens", "Cost"}, Numbers: "-###"}
	add := func(name string, item savings.Item, sign int64) {
		lines.add(name, number(item.Count), short(sign*item.Tokens), dollars(price.Dollars(sign)*item.USD))
	}
	add("Polls not sent", account.Polls, 1)
	add("Outputs condensed", account.Digests, 1)
	if account.Show.Tokens > 0 {
		add("Calls of --show", account.Show, -1)
	}
	add("Requests that carry OMX's setup", account.Setup, -1)
	lines.add("Net", "", short(account.Net.Tokens), dollars(account.Net.USD))
	headline := fmt.Sprintf("%s %s of the input tokens in %s.", lead, share(account.Percent), page.Count(account.Sessions, "session"))
	return section{Lines: []string{headline}, Tables: []table{lines}}
}
