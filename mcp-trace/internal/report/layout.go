// Package report shows a trace to people: as tables for a terminal, and as a web page.
package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"omx/mcp-trace/internal/price"
	"omx/shared/page"
)

const (
	indent    = "   "
	cellBytes = 110
	lineBytes = 500
)

// section is some sentences and then some tables, for either kind of output.
type section struct {
	Lines  []string
	Tables []table
}

func notes(lines []string) section { return section{Lines: lines} }

// table is text in columns.
type table struct {
	Head    []string
	Numbers string // '#' for each column that is aligned to the right
	Rows    []tableRow
}

type tableRow struct {
	Cells  []string
	Detail bool    // part of the row above
	Bar    float64 // a share in percent, which the page draws
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, tableRow{Cells: cells}) }
func (t *table) addDetail(cells ...string) {
	t.Rows = append(t.Rows, tableRow{Cells: cells, Detail: true})
}

// IsNumber reports whether a column is aligned to the right.
func (t table) IsNumber(column int) bool { return column < len(t.Numbers) && t.Numbers[column] == '#' }

// write passes every text through page.Line, which keeps a log's escape codes
// from reaching the terminal.
func write(w io.Writer, sections ...section) error {
	var blocks []string
	for _, s := range sections {
		var lines strings.Builder
		for _, line := range s.Lines {
			if strings.HasPrefix(line, indent) {
				lines.WriteString(indent)
			}
			lines.WriteString(page.Line(line, lineBytes) + "\n")
		}
		blocks = append(blocks, lines.String())
		for _, t := range s.Tables {
			blocks = append(blocks, t.text())
		}
	}
	_, err := io.WriteString(w, strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n"))
	return err
}

func (t table) text() string {
	if len(t.Rows) == 0 {
		return ""
	}
	widths := make([]int, len(t.Head))
	var rows [][]string
	for _, row := range append([]tableRow{{Cells: t.Head}}, t.Rows...) {
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			cells[i] = page.Line(cell, cellBytes)
			if i == 0 && row.Detail {
				cells[i] = indent + cells[i]
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cells[i]))
		}
		rows = append(rows, cells)
	}
	var text strings.Builder
	for _, cells := range rows {
		for i, cell := range cells {
			width := -widths[i]
			if t.IsNumber(i) {
				width = widths[i]
			}
			cells[i] = fmt.Sprintf("%*s", width, cell)
		}
		text.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return text.String()
}

func number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// short rounds a number of tokens: 950, 12.3k, 4.5M, 1.40B.
func short(tokens int64) string {
	switch n := float64(tokens); {
	case math.Abs(n) >= 999.95e6:
		return fmt.Sprintf("%.2fB", n/1e9)
	case math.Abs(n) >= 999.95e3:
		return fmt.Sprintf("%.1fM", n/1e6)
	case math.Abs(n) >= 1e3:
		return fmt.Sprintf("%.1fk", n/1e3)
	}
	return number(tokens)
}

func dollars(amount price.Dollars) string {
	cents, sign := int64(math.Round(math.Abs(float64(amount))*100)), ""
	if cents == 0 && amount > 0 {
		return "<$0.01"
	}
	if cents > 0 && amount < 0 {
		sign = "-"
	}
	return fmt.Sprintf("%s$%s.%02d", sign, number(cents/100), cents%100)
}

func share(percent float64) string { return fmt.Sprintf("%.1f%%", percent) }
