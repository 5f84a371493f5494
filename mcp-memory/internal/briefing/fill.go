package briefing

import (
	"strings"

	"omx/mcp-memory/internal/entry"
	"omx/shared/page"
)

const (
	shortestCut = 60 // an entry cut to fewer bytes says nothing
	// Below this room the shares would be too small to use, so the groups go by their order alone.
	leastForShares = 800
)

// fill returns the lines that fit in room, and a line about the rest.
func fill(groups []*group, budget, room int) (body, omitted string) {
	var text strings.Builder
	var missing []string
	cut := 0
	for i, g := range groups {
		end := room
		for _, later := range groups[i+1:] {
			if room >= leastForShares {
				end -= min(later.need(budget), room*later.share/100)
			}
		}
		heading, shown := g.heading+"\n", 0
		for _, whole := range g.lines {
			line := entry.Shorten(whole, min(g.longestLine(budget), end-text.Len()-len(heading)-1))
			if line != whole && len(line) < shortestCut {
				break
			}
			if line != whole {
				cut++
			}
			text.WriteString(heading + line + "\n")
			heading, shown = "", shown+1
		}
		if shown < len(g.entries) {
			missing = append(missing, page.Count(len(g.entries)-shown, g.noun))
		}
	}
	if cut > 0 {
		missing = append(missing, "the end of "+page.Count(cut, "line"))
	}
	if len(missing) > 0 {
		omitted = "Left out: " + strings.Join(missing, ", ") + ". Use memory_search.\n"
	}
	return text.String(), omitted
}

// need returns the room that the group's lines would take.
func (g *group) need(budget int) int {
	if len(g.lines) == 0 {
		return 0
	}
	size := len(g.heading) + 1
	for _, line := range g.lines {
		size += min(len(line), g.longestLine(budget)) + 1
	}
	return size
}

func (g *group) longestLine(budget int) int { return max(budget*g.longest/100, 2*shortestCut) }
