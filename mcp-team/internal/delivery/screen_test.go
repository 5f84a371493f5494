package delivery

import (
	"strings"
	"testing"

	"omx/mcp-team/internal/terminal"
)

// screenOf makes a screen whose cursor stands at the "▌", and is hidden without one.
func screenOf(title, text string) terminal.Screen {
	screen := terminal.Screen{Title: title}
	for y, row := range strings.Split(text, "\n") {
		if x := strings.Index(row, "▌"); x >= 0 {
			screen.CursorX, screen.CursorY, screen.CursorVisible = x, y, true
		}
		screen.Rows = append(screen.Rows, strings.Replace(row, "▌", "", 1))
	}
	return screen
}

func TestObstacles(t *testing.T) {
	const (
		footer   = "\n\n  \x1b[38;5;2mGPT-6.1-Sol default\x1b[39m · /project"
		composer = "\x1b[1m›\x1b[0m ▌\x1b[2mAny hint\n\x1b[0m" + footer
	)
	for _, c := range []struct{ name, title, text, want string }{
		{"idle", "project", composer, ""},
		{"an answer that quotes a prompt", "", "• Would you like to run this? (y/n)\n\n" + composer, ""},
		{"busy", "", "• Working (1s • esc to interrupt)\n\n" + composer, "middle of a turn"},
		{"a spinner", "⠇ project", composer, "middle of a turn"},
		{"a draft", "", "› my draft▌" + footer, "draft"},
		{"a coloured draft behind the cursor", "", "› ▌\x1b[38;2;2;2;2mmy draft" + footer, "draft"},
		{"a draft on its second line", "", "›\n  more▌" + footer, "draft"},
		{"a draft below the cursor", "", "› ▌\n  more" + footer, "draft"},
		{"a draft that ends in a line break", "", "› first\n  ▌" + footer, "draft"},
		{"the pointer, wrapped", "", "› " + Pointer[:20] + "\n  " + Pointer[20:] + "▌" + footer, ""},
		{"the pointer and a draft", "", "› " + Pointer + " and▌" + footer, "draft"},
		{"trust", "", "  Trust this folder? Codex can read\n\n› 1. Trust and continue\n  2. Back\n\n  enter continue · esc back", "question"},
		{"an unknown menu", "", "› earlier message\n\n  Pick one\n  1. This\n› 2. That", "question"},
		{"approval, by the title", "[ ! ] Action Required | project", composer, "question"},
		{"a framed menu", "", "│ Allow execution of: 'ls'? │\n│ ● 1. Yes, allow once │", "question"},
		{"a framed input", "", "╭──╮\n│ >   Type your message or @path │\n╰──╯", ""},
		{"a ruled input", "", "────\n❯\u00a0▌\n────\n  ? for shortcuts", ""},
		{"a line program", "", "ready\n▌", ""},
		{"a line program with a prompt", "", "agent> ▌", ""},
		{"a line program's draft", "", "agent> half▌", "draft"},
		{"a line program's question", "", "Overwrite? [y/N] ▌", "question"},
		{"a line program's question on its own line", "", "Do you trust these files?\n▌", "question"},
		{"no place to type", "", "Loading", "no input line"},
	} {
		got := Read(screenOf(c.title, c.text), false).Obstacle(false)
		if !strings.Contains(got, c.want) || (c.want == "" && got != "") {
			t.Errorf("%s: the obstacle is %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnAgentThatHasNotDrawnItsInputLineTakesNoKeys(t *testing.T) {
	for _, text := range []string{"▌", "WARNING: slow disk\n▌", Pointer + "▌"} {
		if view := Read(screenOf("", text), true); !strings.Contains(view.Obstacle(true), "no input line") || view.holdsPointer() {
			t.Errorf("%q is read as %+v", text, view)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("› 1. Yes\n\x1b[2m▌\x1b[")
	f.Add("│ > text▌\n")
	f.Fuzz(func(t *testing.T, text string) {
		if view := Read(screenOf("", text), len(text)%2 == 0); view.holdsPointer() && !view.HasInput {
			t.Errorf("Enter would be pressed on %+v", view)
		}
	})
}
