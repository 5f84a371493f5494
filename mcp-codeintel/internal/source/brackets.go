package source

import (
	"cmp"
	"slices"
	"strings"
)

const (
	opening, closing = "([{", ")]}"
	// maxAngled bounds the search for the partner of an angle bracket, which may be a comparison, in bytes.
	maxAngled = 1000
)

// bracket is a round, square or curly bracket in code.
type bracket struct {
	offset  int
	partner int // its offset, or -1
	open    int // the offset of the innermost bracket that is open after this one, or -1
}

// bracketBefore returns the last bracket before an offset.
func (f *File) bracketBefore(offset int) bracket {
	if f.brackets == nil {
		f.brackets = pairBrackets(f.Code())
	}
	next, _ := slices.BinarySearchFunc(f.brackets, offset, func(b bracket, offset int) int { return cmp.Compare(b.offset, offset) })
	return f.brackets[max(next-1, 0)]
}

func pairBrackets(code []byte) []bracket {
	all := []bracket{{-1, -1, -1}}
	stack := []int{0} // indexes into all
	for offset, b := range code {
		next := bracket{offset: offset, partner: -1}
		switch {
		case strings.IndexByte(opening, b) >= 0:
			next.open, stack = offset, append(stack, len(all))
		case strings.IndexByte(closing, b) < 0:
			continue
		case len(stack) > 1:
			opener := &all[stack[len(stack)-1]]
			opener.partner, next.partner, stack = offset, opener.offset, stack[:len(stack)-1]
			fallthrough
		default:
			next.open = all[stack[len(stack)-1]].offset
		}
		all = append(all, next)
	}
	return all
}

// Enclosing returns the offset of the innermost round, square or curly bracket that is open at offset, or -1.
func (f *File) Enclosing(offset int) int { return f.bracketBefore(offset).open }

// Closing returns the offset of the bracket that closes the one at open, or -1.
func (f *File) Closing(open int) int { return f.partner(open, opening, '<', '>', 1) }

// Opening returns the offset of the bracket that opens the one at end, or -1.
func (f *File) Opening(end int) int { return f.partner(end, closing, '>', '<', -1) }

func (f *File) partner(from int, paired string, angle, otherAngle byte, step int) int {
	code := f.Code()
	switch {
	case from < 0 || from >= len(code):
		return -1
	case strings.IndexByte(paired, code[from]) >= 0:
		return f.bracketBefore(from + 1).partner
	case code[from] != angle:
		return -1
	}
	depth := 0
	for i := from; i >= 0 && i < len(code) && (i-from)*step < maxAngled; i += step {
		switch isArrow := code[i] == '>' && i > 0 && code[i-1] == '='; {
		case isArrow && i == from:
			return -1
		case isArrow:
		case code[i] == angle:
			depth++
		case code[i] == otherAngle:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}
