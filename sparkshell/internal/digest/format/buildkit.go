package format

import (
	"strings"

	"omx/sparkshell/internal/digest/has"
)

// readImageBuild sets aside the steps of a failed "docker build" that did not
// fail. Steps run side by side, and each line starts with the number of its own.
func (s *scanner) readImageBuild() {
	printed := map[string][]int{}
	for i := range s.lines {
		step, rest, _ := strings.Cut(s.lines[i].Text, " ")
		if len(step) < 2 || step[0] != '#' || strings.Trim(step[1:], "0123456789") != "" {
			continue
		}
		printed[step] = append(printed[step], i)
		switch {
		case has.Prefix(rest, "DONE ", "CACHED", "CANCELED"):
			s.setAside(printed[step])
			for _, done := range printed[step] {
				s.finished[done] = true
			}
			delete(printed, step)
		case strings.HasPrefix(rest, "ERROR"):
			delete(printed, step)
		}
	}
}
