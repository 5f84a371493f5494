package tools

import (
	"fmt"
	"strings"
	"testing"
)

func TestNamesOfFunctionsGoBeforeAListOutgrowsRipgreps(t *testing.T) {
	for placesPerFile, wantNames := range map[int]bool{1: false, 5: true} {
		var lines []line
		var ripgrep strings.Builder
		for i := range 30 {
			l := line{file: fmt.Sprintf("internal/shop/file%d.go", i/placesPerFile), number: i + 1, text: "pay(1)", within: fmt.Sprint("Checkout", i)}
			l.length = len("\t" + l.text)
			lines = append(lines, l)
			fmt.Fprintf(&ripgrep, "%s:%d:\t%s\n", l.file, l.number, l.text)
		}
		got := renderPlaces(lines)
		if len(got) > ripgrep.Len() || strings.Contains(got, "[Checkout7]") != wantNames || strings.Count(got, "pay(1)") != len(lines) {
			t.Errorf("%d bytes, where ripgrep has %d:\n%s", len(got), ripgrep.Len(), got)
		}
	}
}
