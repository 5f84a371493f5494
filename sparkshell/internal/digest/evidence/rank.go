package evidence

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/weight"
)

// Ranked returns the numbers of the quoted lines, the worthiest first.
func Ranked(findings []Finding) []int {
	var numbers []int
	for _, ref := range rank(findings) {
		if n := findings[ref.finding].Quotes[ref.quote].Number; n > 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

type quoteRef struct{ finding, quote int }

// rank orders the quotes by worth, with a handicap for long ones and for those
// that repeat a worthier one word for word.
func rank(findings []Finding) []quoteRef {
	type entry struct {
		quoteRef
		value float64
	}
	var entries []entry
	for i := range findings {
		for j, q := range findings[i].Quotes {
			if q.Worth > 0 {
				handicap := 1.0
				if findings[i].Section != Summary {
					handicap = math.Sqrt(math.Sqrt(max(1, float64(len(q.Text))/weight.UsualLength)))
				}
				entries = append(entries, entry{quoteRef{i, j}, float64(q.Worth) / handicap})
			}
		}
	}
	byValue := func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.value, a.value), a.finding-b.finding, a.quote-b.quote)
	}
	slices.SortFunc(entries, byValue)
	said := map[string]float64{}
	for n, e := range entries {
		if f := &findings[e.finding]; f.Section != Summary {
			text := strings.TrimLeft(f.Quotes[e.quote].Text, "0123456789") // without its number in a list
			entries[n].value /= 1 + weight.RecurRate*said[text]
			said[text]++
		}
	}
	slices.SortFunc(entries, byValue)
	order := make([]quoteRef, len(entries))
	for i, e := range entries {
		order[i] = e.quoteRef
	}
	return order
}
