package locate

import (
	"fmt"
	"os"
	"strings"
)

// A meter shows a download's progress on one line of a terminal. Elsewhere it prints
// nothing, since the reader is a log or a model.
type meter struct {
	terminal *os.File
	title    string
	line     string
	total    int64
}

func newMeter(out *os.File, title string) *meter {
	m := &meter{title: title}
	if info, err := out.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		m.terminal = out
	}
	m.print(title)
	return m
}

func (m *meter) show(got, total int64) {
	m.total = total
	m.print(fmt.Sprintf("%s: %3d%% of %.1f MB", m.title, min(100*got/total, 100), megabytes(total)))
}

func (m *meter) clear() {
	m.print(strings.Repeat(" ", len(m.line)) + "\r")
}

func (m *meter) print(line string) {
	if m.terminal != nil && line != m.line {
		fmt.Fprint(m.terminal, "\r"+line)
	}
	m.line = line
}

func megabytes(size int64) float64 { return float64(size) / 1e6 }
