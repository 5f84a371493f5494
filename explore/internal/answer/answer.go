// Package answer holds explore's one form of answer, and makes it from a ranking
// or from a model's text.
package answer

import (
	"fmt"
	"io"
	"strings"

	"omx/shared/page"
)

// The headings of an answer, in order.
const (
	filesHeading         = "Files"
	relationshipsHeading = "Relationships"
	answerHeading        = "Answer"
	nextStepsHeading     = "Next steps"
)

// Answer is the result of a question.
type Answer struct {
	Files         []File   `json:"files"` // best first
	Relationships []string `json:"relationships"`
	Answer        string   `json:"answer"`
	NextSteps     []string `json:"next_steps"`
	Backend       string   `json:"backend"`
	Model         string   `json:"model,omitempty"`
	// Notice says why the answer did not come the way that was asked for.
	Notice string `json:"notice,omitempty"`
	// ExitCode is that of a command that was run in place of a search.
	ExitCode *int `json:"exit_code,omitzero"`
}

// File is a place to read.
type File struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Reason    string `json:"reason"`
}

func (f File) place() string {
	const longestPath = 4096
	path := page.Line(f.Path, longestPath)
	if f.EndLine > f.StartLine {
		return fmt.Sprintf("%s:%d-%d", path, f.StartLine, f.EndLine)
	}
	return fmt.Sprintf("%s:%d", path, f.StartLine)
}

// Markdown renders the answer under its four headings.
func (a Answer) Markdown() string {
	var files []string
	for _, f := range a.Files {
		files = append(files, strings.TrimSuffix(fmt.Sprintf("`%s` - %s", f.place(), f.Reason), " - "))
	}
	text := a.Answer
	if a.Notice != "" {
		text = "Notice: " + a.Notice + "\n\n" + text
	}
	return fmt.Sprintf("## %s\n%s\n## %s\n%s\n## %s\n%s\n\n## %s\n%s",
		filesHeading, bullets(files), relationshipsHeading, bullets(a.Relationships),
		answerHeading, text, nextStepsHeading, bullets(a.NextSteps))
}

// Print writes the answer as Markdown, or a command's output with its exit code.
func (a Answer) Print(w io.Writer) (err error) {
	if a.ExitCode == nil {
		_, err = io.WriteString(w, a.Markdown())
	} else {
		_, err = fmt.Fprintf(w, "%s[exit code %d]\n", a.Answer, *a.ExitCode)
	}
	return err
}

func bullets(items []string) string {
	if len(items) == 0 {
		return "None.\n"
	}
	return "- " + strings.Join(items, "\n- ") + "\n"
}
