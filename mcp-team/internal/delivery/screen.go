// Package delivery reads an agent's pane, and puts a notice into it without ever
// answering a prompt or touching a person's draft.
package delivery

import (
	"slices"
	"strings"
	"unicode"

	"omx/mcp-team/internal/activity"
	"omx/mcp-team/internal/terminal"
	"omx/shared/page"
)

// View is what a pane shows, as far as it matters here.
type View struct {
	Question string // the prompt that waits for a person, if there is one
	Command  string // that the prompt asks to run
	Limit    string // the last line that says that a usage limit is reached
	LastLine string // of output, above the input line
	Busy     bool   // the agent is in the middle of a turn
	HasInput bool   // there is a place to type
	Bare     bool   // that place is only a cursor, as it is before a program has drawn anything
	Input    string // what stands there, without white space
}

const (
	inputMarks = "›❯>"
	frame      = " │┃\u00a0"
	// nearBottom is the number of lines with text in which prompts are looked for.
	nearBottom = 20
	// statusRows is the number of those in which an agent says how its turn stands.
	statusRows = 8
	// barePromptRows is how far above a bare cursor a question can stand.
	barePromptRows = 4
)

var (
	questions = []string{
		"trust this folder", "do you trust", "hooks need review", "would you like to", "do you want to",
		"mcp server to run", "allow execution", "apply this change", "waiting for user confirmation",
		"press enter to", "enter to confirm", "enter continue", "(y/n)", "[y/n]", "(yes/no)", "password:",
	}
	busySigns    = []string{"esc to interrupt", "esc to cancel"}
	placeholders = []string{"Ask Codex to do anything", "Type your message"}
)

// Read interprets a screen. Of a program that draws its input line, a bare cursor
// is no place to type: it is still starting, and keys would reach its first prompt.
func Read(screen terminal.Screen, drawsInput bool) View {
	rows, bright := plainRows(screen.Rows)
	var view View
	inputRow := findInput(screen, rows, bright, &view)
	filled := 0
	for y, row := range slices.Backward(rows) {
		row = strings.Trim(row, frame)
		if row == "" {
			continue
		}
		filled++
		if filled > nearBottom {
			break
		}
		if filled <= statusRows && containsAny(row, busySigns) {
			view.Busy = true
		}
		if filled <= statusRows && view.Limit == "" && activity.IsUsageLimit(row) {
			view.Limit = row
		}
		if y < inputRow && view.LastLine == "" && !containsAny(row, busySigns) && strings.ContainsFunc(row, unicode.IsLetter) {
			view.LastLine = row
		}
		if command, ok := strings.CutPrefix(row, "$ "); ok && view.Command == "" {
			view.Command = command
		}
		// A question above an input line is an old one, or a quotation.
		open := y >= inputRow || (view.Bare && filled <= barePromptRows)
		if open && (containsAny(row, questions) || isChoice(row)) {
			view.Question = page.Line(row, 160)
		}
	}
	if view.Bare && drawsInput {
		view.HasInput, view.Input = false, ""
	}
	if view.Question == "" && strings.Contains(screen.Title, "Action Required") {
		view.Question = "Action Required"
	}
	if title := []rune(screen.Title); len(title) > 0 && unicode.Is(unicode.Braille, title[0]) {
		view.Busy = true
	}
	return view
}

// findInput fills in the view's input, and returns its first row, or -1.
func findInput(screen terminal.Screen, rows, bright []string, view *View) int {
	last := len(rows) - 1
	if screen.CursorVisible && screen.CursorY >= 0 && screen.CursorY <= last {
		last = screen.CursorY
		if screen.CursorX == 0 && rows[last] == "" {
			view.HasInput, view.Bare = true, true
			return last
		}
	}
	for y := last; y >= 0; y-- {
		row := strings.Trim(rows[y], frame)
		if isChoice(row) {
			return -1
		}
		if row == "" || !strings.ContainsRune(inputMarks, []rune(row)[0]) {
			continue
		}
		if !screen.CursorVisible {
			last = y
		}
		for last+1 < len(rows) && continues(rows[last+1]) {
			last++
		}
		text := strings.TrimLeft(strings.Join(bright[y:last+1], ""), frame+inputMarks)
		if !slices.ContainsFunc(placeholders, func(p string) bool { return strings.HasPrefix(text, p) }) {
			view.Input = squeeze(text)
		}
		view.HasInput = true
		return y
	}
	if !screen.CursorVisible || last < 0 {
		return -1
	}
	// A line program, with a prompt such as "agent> " or with none.
	text := rows[last]
	if prompt, rest, found := strings.Cut(text, ">"); found && !strings.Contains(prompt, " ") {
		text = rest
	}
	view.HasInput, view.Bare, view.Input = true, true, squeeze(text)
	return last
}

// continues reports whether a row right below an input line is more of its text.
// An agent's own footer stands behind an empty line or a rule.
func continues(row string) bool {
	return strings.HasPrefix(strings.TrimLeft(row, "│┃"), "  ") && strings.Trim(row, frame) != ""
}

// isChoice reports whether a row is the selected line of a menu, as in "› 1. Yes".
func isChoice(row string) bool {
	rest := strings.TrimLeft(row, inputMarks+"●")
	number := strings.TrimLeft(rest, frame)
	label := strings.TrimLeft(number, "0123456789")
	return rest != row && label != number && strings.HasPrefix(label, ". ")
}

func containsAny(row string, phrases []string) bool {
	row = strings.ToLower(row)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(row, phrase) })
}

// squeeze drops what a line break in an input box adds to a text.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(frame, r) }), "")
}

// plainRows returns the rows without their colours, and again without the dim
// text, which is how agents show a hint in an empty input line.
func plainRows(coloured []string) (rows, bright []string) {
	dim := false
	for _, row := range coloured {
		var all, undimmed strings.Builder
		for row != "" {
			text, rest, found := strings.Cut(row, "\x1b[")
			all.WriteString(text)
			if !dim {
				undimmed.WriteString(text)
			}
			codes, after, _ := strings.Cut(rest, "m")
			row = after
			if found {
				dim = dimAfter(dim, strings.Split(codes, ";"))
			}
		}
		rows = append(rows, strings.TrimRight(all.String(), " "))
		bright = append(bright, undimmed.String())
	}
	return rows, bright
}

func dimAfter(dim bool, codes []string) bool {
	for _, code := range codes {
		switch code {
		case "", "0", "22":
			dim = false
		case "2":
			dim = true
		case "38", "48", "58": // the rest are this colour's numbers
			return dim
		}
	}
	return dim
}
