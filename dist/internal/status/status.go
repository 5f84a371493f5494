// Package status gathers the one screen of "omx status". It only reads.
package status

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"omx/dist/internal/doctor"
	"omx/dist/internal/installation"
	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/shared/page"
)

const maxLine = 300

// Row is what one product, or the hooks, have to show.
type Row struct {
	Name    string   `json:"name"`
	Lines   []string `json:"lines"`
	Problem bool     `json:"problem"`
}

// Gather asks each installed product at once.
func Gather(ctx context.Context) []Row {
	products := product.All()
	rows := make([]Row, len(products))
	var group sync.WaitGroup
	for i, p := range products {
		if p.StatusRow != "" {
			group.Go(func() { rows[i] = productRow(ctx, p) })
		}
	}
	hooks := hooksRow()
	group.Wait()

	var shown []Row
	for _, row := range rows {
		if row.Name != "" {
			shown = append(shown, row)
		}
	}
	return append(shown, hooks)
}

// productRow returns the zero Row for a product that is not installed.
func productRow(ctx context.Context, p product.Product) Row {
	text, err := locate.Glance(ctx, p)
	switch {
	case errors.Is(err, locate.ErrNotInstalled):
		return Row{}
	case err != nil:
		return Row{Name: p.StatusRow, Lines: strings.Split(err.Error(), "\n"), Problem: true}
	case text == "":
		return Row{Name: p.StatusRow, Lines: []string{"none"}}
	}
	return Row{Name: p.StatusRow, Lines: strings.Split(text, "\n")}
}

func hooksRow() Row {
	layers, err := installation.Load()
	if err != nil {
		return Row{Name: "Hooks", Lines: []string{err.Error()}, Problem: true}
	}
	if len(layers.Products()) == 0 {
		return Row{Name: "Hooks", Lines: []string{"not set up; run " + locate.Invocation() + " setup"}, Problem: true}
	}
	report := doctor.HookReport(layers)
	return Row{Name: "Hooks", Lines: report.Lines(), Problem: report.HasProblems()}
}

// Format lays the rows out, with "!" before those that have a problem.
func Format(rows []Row) string {
	var screen strings.Builder
	for _, row := range rows {
		label := "  " + row.Name
		if row.Problem {
			label = "! " + row.Name
		}
		for _, line := range row.Lines {
			fmt.Fprintf(&screen, "%-9s %s\n", label, page.Line(line, maxLine)) // an agent's text cannot steer the terminal
			label = ""
		}
	}
	return screen.String()
}
