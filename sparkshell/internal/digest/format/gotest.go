package format

import (
	"cmp"
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

// readGoTests reads "go test". With -v a test's lines come before its verdict,
// mixed with those of parallel tests; without, they are indented under it.
func (s *scanner) readGoTests() {
	printed := map[string][]int{}
	current := ""
	unplaced := 0 // the first block whose package is not known yet
	for i := range s.lines {
		l := &s.lines[i]
		switch {
		case l.Kind == logline.Blank || s.taken[i]:
		case has.Prefix(l.Body, "=== RUN ", "=== CONT ", "=== NAME "):
			_, current, _ = strings.Cut(l.Body[len("=== "):], " ")
			current = strings.TrimSpace(current)
		case has.Prefix(l.Body, "--- PASS: ", "--- SKIP: "):
			name := verdictName(l)
			s.setAside(printed[name])
			delete(printed, name)
			current = parentOf(name)
		case strings.HasPrefix(l.Body, "--- FAIL: "):
			name := verdictName(l)
			s.addGoTest(i, name, printed[name])
			delete(printed, name)
			current = parentOf(name)
		case strings.HasPrefix(l.Body, "FAIL\t"):
			for _, b := range s.blocks[unplaced:] {
				b.pkg, _, _ = strings.Cut(l.Body[len("FAIL\t"):], "\t")
			}
			current, unplaced = "", len(s.blocks)
		case has.Prefix(l.Body, "ok  \t", "panic: ") || l.Body == "PASS" || l.Body == "FAIL" || isRunnerMark(l):
			// What a test printed before its process died is left to the other readers.
			current = ""
		default:
			if name := cmp.Or(s.log.TestOf[i], current); name != "" {
				printed[name] = append(printed[name], i)
			}
		}
	}
}

func verdictName(l *logline.Line) string {
	name, _, _ := strings.Cut(l.Body[len("--- FAIL: "):], " ")
	return name
}

func parentOf(test string) string {
	return test[:max(0, strings.LastIndexByte(test, '/'))]
}

func (s *scanner) addGoTest(head int, name string, printed []int) {
	b := block{family: cmdline.Go, class: test, head: head, name: name, inline: true, lines: append([]int{head}, printed...)}
	end, panicked := head+1, false
	for ; end < min(len(s.lines), head+longestBlock); end++ {
		l := &s.lines[end]
		panicked = panicked || strings.HasPrefix(l.Body, "panic: ")
		isExample := strings.HasPrefix(name, "Example")
		// Only a panic and an example's output stand at the margin.
		isOutside := !panicked && !isExample && l.Kind != logline.Blank && l.Indent <= s.lines[head].Indent
		if isOutside || has.Prefix(l.Body, "--- FAIL", "--- PASS", "--- SKIP", "=== ", "FAIL", "exit status") {
			break
		}
		if l.Kind != logline.Blank {
			b.lines = append(b.lines, end)
		}
	}
	for _, i := range b.lines {
		s.taken[i] = true
	}
	if len(b.lines) == 1 {
		// A parent fails with its subtests, and has nothing to add to them.
		b.class = mention
	}
	s.blocks = append(s.blocks, &b)
}
