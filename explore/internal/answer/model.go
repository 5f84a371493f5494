package answer

import (
	"cmp"
	"slices"
	"strings"

	"omx/shared/page"
)

// modelBudget is the most bytes that are kept of a model's text.
const modelBudget = 12000

// FromModel reads a model's Markdown, however loosely it keeps to the four
// headings. A file that it lists but that does not exist is dropped, and any
// other such path or line is marked.
func FromModel(text string, repo *Repository) Answer {
	var a Answer
	if len(text) > modelBudget {
		text = page.Clip(text, modelBudget)
		a.Notice = "The model's answer was too long, and its end is cut off."
	}
	sections := splitSections(text)
	var dropped []string
	for _, item := range items(sections[filesHeading]) {
		file, missing := repo.fileIn(item)
		if missing != "" {
			dropped = append(dropped, missing)
		} else if file.Path != "" && !slices.Contains(a.Files, file) {
			a.Files = append(a.Files, file)
		}
	}
	if dropped != nil {
		a.Notice = strings.TrimSpace(a.Notice + " Dropped from Files, as not found in the repository: " + someOf(dropped) + ".")
	}
	a.Relationships = items(repo.marked(sections[relationshipsHeading]))
	a.Answer = cmp.Or(strings.TrimSpace(strings.Join(repo.marked(sections[answerHeading]), "\n")), "The model wrote no explanation.")
	a.NextSteps = items(repo.marked(sections[nextStepsHeading]))
	return a
}

func isFence(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }

// splitSections sorts lines by heading. What stands under no known heading belongs
// to the answer, and no line that is returned could be taken for a heading.
func splitSections(text string) map[string][]string {
	text = strings.TrimSpace(text)
	if inner, wrapped := strings.CutPrefix(text, "```markdown"); wrapped {
		text = strings.TrimSuffix(inner, "```")
	}
	sections := map[string][]string{}
	current, fenced := answerHeading, false
	for raw := range strings.Lines(text) {
		raw = strings.TrimRight(raw, " \t\r\n")
		fenced = fenced != isFence(raw)
		if heading := headingIn(raw); heading != "" && !fenced {
			current = heading
			continue
		}
		if strings.HasPrefix(raw, "#") && fenced {
			raw = " " + raw
		} else if trimmed := strings.TrimSpace(raw); !fenced && strings.HasPrefix(trimmed, "#") {
			current, raw = answerHeading, "**"+strings.Trim(trimmed, "# ")+"**"
		}
		sections[current] = append(sections[current], raw)
	}
	if fenced {
		sections[current] = append(sections[current], "```")
	}
	return sections
}

func headingIn(text string) string {
	for _, heading := range [...]string{filesHeading, relationshipsHeading, answerHeading, nextStepsHeading} {
		if strings.EqualFold(strings.Trim(text, "#*: "), heading) {
			return heading
		}
	}
	return ""
}

// items returns the entries of a list, without their bullets or numbers.
func items(lines []string) (list []string) {
	for _, text := range lines {
		text = strings.TrimSpace(text)
		if marker, rest, _ := strings.Cut(text, " "); strings.Trim(marker, "-*+0123456789.)") == "" {
			text = strings.TrimSpace(rest)
		}
		if text != "" && !strings.EqualFold(strings.Trim(text, "()."), "none") && !strings.HasPrefix(text, "```") {
			list = append(list, text)
		}
	}
	return list
}
