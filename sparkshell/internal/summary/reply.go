package summary

import (
	"slices"
	"strings"

	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/digest/logline"
)

// mark starts everything that the model said.
const mark = "model: "

// The sections of a reply and of a digest.
const (
	inSummary = iota
	inFailures
	inWarnings
	sections
)

// reply holds the items of each section, one line each.
type reply [sections][]string

func sectionNames() []string { return []string{"summary", "failures", "warnings"} }

// parseReply keeps the three sections of a model's answer, and drops the rest.
func parseReply(text string) reply {
	var r reply
	section, headingIndent := -1, 0
	for raw := range strings.Lines(text) {
		line := logline.Clean(strings.TrimSuffix(raw, "\n"))
		body := strings.TrimSpace(line)
		indent := strings.Index(line, body)
		item, listed := cutBullet(body)
		label, rest, labelled := strings.Cut(item, ":")
		named := slices.Index(sectionNames(), strings.ToLower(strings.Trim(label, "#*_ ")))
		switch nested := section >= 0 && indent > headingIndent; {
		case body == "" || strings.HasPrefix(body, "```"):
			continue
		case named >= 0 && !nested:
			section, headingIndent = named, indent
			item = strings.TrimSpace(strings.TrimPrefix(rest, "**"))
		case nested, section < 0:
		case strings.HasPrefix(body, "#"), labelled && isHeading(label, rest), !listed && len(r[section]) > 0:
			section = -1 // another section, such as advice, or chatter after the last
		}
		if section >= 0 && !saysNothing(item) {
			r[section] = append(r[section], item)
		}
	}
	return r
}

func cutBullet(line string) (item string, listed bool) {
	first, rest, _ := strings.Cut(line, " ")
	if slices.Contains([]string{"-", "*", "•"}, first) || strings.TrimLeft(first, "0123456789") == "." {
		return strings.TrimSpace(rest), true
	}
	return line, false
}

// isHeading tells "next steps:" from an item such as "a.go:3: bad".
func isHeading(label, rest string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz *_"
	label = strings.ToLower(label)
	isWords := strings.Trim(label, letters) == "" && label != "error" && label != "warning"
	return isWords || strings.Trim(rest, "* ") == ""
}

func saysNothing(item string) bool {
	return slices.Contains([]string{"", "none", "n/a", "no failures", "no warnings"}, strings.ToLower(strings.Trim(item, " .()[]-")))
}

func (r reply) isEmpty() bool {
	return len(r[inSummary])+len(r[inFailures])+len(r[inWarnings]) == 0
}

// addTo appends the items to the sections of a digest, in at most room bytes.
// It leaves out those that the digest already quotes.
func (r reply) addTo(d digest.Digest, room int) digest.Digest {
	const bullet = "  - "
	parts := splitSections(d.Text)
	var added reply
	for section, items := range r {
		for _, item := range items {
			heading := ""
			if parts[section] == "" {
				heading = "- " + sectionNames()[section] + ":\n"
			}
			width := room - len(heading+bullet+"\n")
			item = mark + item
			isQuoted := section != inSummary && strings.Contains(parts[section], item[len(mark):])
			if isQuoted || width < min(len(item), leastRoom/2) {
				continue
			}
			item = logline.Clip(item, width)
			lines := heading + bullet + item + "\n"
			parts[section] += lines
			room -= len(lines)
			added[section] = append(added[section], item)
		}
	}
	d.Text = strings.Join(parts[:], "")
	d.Summary = strings.Join(append([]string{d.Summary}, added[inSummary]...), "\n")
	d.Failures = slices.Concat(d.Failures, added[inFailures])
	d.Warnings = slices.Concat(d.Warnings, added[inWarnings])
	return d
}

// splitSections divides a digest's text, in which only headings are not indented.
func splitSections(text string) (parts [sections]string) {
	for section := inWarnings; section > inSummary; section-- {
		if start := strings.Index(text, "\n- "+sectionNames()[section]+":\n"); start >= 0 {
			text, parts[section] = text[:start+1], text[start+1:]
		}
	}
	parts[inSummary] = text
	return parts
}
