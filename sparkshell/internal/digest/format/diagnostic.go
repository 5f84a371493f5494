package format

import (
	"path"
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// familyOfExtension tells the tool's family from the file that it complains about.
var familyOfExtension = []struct {
	family     cmdline.Family
	extensions string
}{
	{cmdline.Go, " .go "}, {cmdline.Rust, " .rs "}, {cmdline.Python, " .py .pyi "}, {cmdline.Ruby, " .rb "}, {cmdline.Swift, " .swift "},
	{cmdline.Node, " .js .jsx .mjs .cjs .ts .tsx .vue "}, {cmdline.JVM, " .java .kt .scala .groovy "},
	{cmdline.C, " .c .h .cc .cpp .cxx .hpp "}, {cmdline.CSharp, " .cs .fs .vb "},
}

// javacDetails start the lines under an error of javac, which Maven does not always indent.
var javacDetails = []string{"symbol:", "symbol  :", "location:", "required:", "found:", "found   :", "reason:"}

// readDiagnostic reads the two layouts that nearly all compilers and linters
// use: "file:line: message", and a message above "--> file:line".
func (s *scanner) readDiagnostic(i int) {
	l := &s.lines[i]
	if l.Kind != logline.Plain && l.Kind != logline.Warning && l.Kind != logline.Progress {
		return
	}
	b := block{class: diagnostic, head: i}
	if l.Kind == logline.Warning {
		b.class = warning
	}
	if i+1 < len(s.lines) && has.Prefix(s.lines[i+1].Body, "--> ", "┌─ ", "╭─[", ",-[") {
		if b.class == warning || s.failed || l.Alarm >= weight.Loud {
			b.name, b.family = l.Body, familyOf(s.lines[i+1].Place())
			s.add(b, i, s.endOfArrowed(i))
		}
		return
	}
	place, message := placeAndMessage(l)
	if message != "" && !isNote(message) && (b.class == warning || s.isError(l, place, message)) {
		b.name, b.family = message, familyOf(place)
		s.add(b, s.startOfIncludeChain(i), s.endOfPlaced(i))
	}
}

// isError tells a compiler's or linter's error from a log line, which may start with a place too.
func (s *scanner) isError(l *logline.Line, place, message string) bool {
	isLabelled := l.Alarm >= weight.Loud && (s.failed || has.Prefix(message, "error", "fatal error"))
	hasColumn := strings.Count(place, ":") > 1 || strings.Contains(place, ",")
	return isLabelled || (s.failed && !l.Timed && (hasColumn || startsWithCode(message)))
}

// placeAndMessage splits a line that starts with a source position.
func placeAndMessage(l *logline.Line) (place, message string) {
	place = l.Place()
	if place == "" {
		return "", ""
	}
	rest, ok := strings.CutPrefix(l.Body, place)
	if !ok || !has.Prefix(rest, ":", " ") {
		return "", ""
	}
	return place, strings.TrimLeft(rest, ": -")
}

func isNote(message string) bool {
	return has.Prefix(message, "note:", "Note:", "Hint:", "required from", "required by", "recursively required", "In instantiation")
}

// startsWithCode recognises a rule's code, such as E501 or MD013.
func startsWithCode(message string) bool {
	digits := strings.TrimLeft(message, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return len(digits) < len(message) && len(digits)-len(strings.TrimLeft(digits, "0123456789")) >= 3
}

func familyOf(place string) cmdline.Family {
	extension, _, _ := strings.Cut(strings.ReplaceAll(path.Ext(place), "(", ":"), ":")
	for _, entry := range familyOfExtension {
		if strings.Contains(entry.extensions, " "+extension+" ") {
			return entry.family
		}
	}
	return ""
}

// endOfArrowed finds the end of a message in rustc's layout.
func (s *scanner) endOfArrowed(head int) int {
	end := head + 2
	for end < min(len(s.lines), head+longestBlock) && s.lines[end].Kind != logline.Blank && !isRunnerMark(&s.lines[end]) {
		if l := &s.lines[end]; l.Indent <= s.lines[head].Indent && has.Prefix(l.Body, "error", "warning") {
			break
		}
		end++
	}
	return end
}

// endOfPlaced finds the end of the notes and source that follow "file:line: message".
func (s *scanner) endOfPlaced(head int) int {
	end := head + 1
	for i := end; i < min(len(s.lines), head+longestBlock); i++ {
		l := &s.lines[i]
		if l.Kind == logline.Blank {
			continue
		}
		pointedAt := i+1 < len(s.lines) && s.lines[i+1].Kind == logline.Pointer
		_, message := placeAndMessage(l)
		switch {
		case has.Prefix(message, "note:"), l.QuotesSource():
		case message != "" || l.Kind == logline.Pass || l.Kind == logline.Totals || s.taken[i]:
			return end
		case pointedAt:
			l.Kind, l.Alarm = logline.Culprit, 0
		case i == end && isDetail(l, &s.lines[head]), s.leadsToNote(i):
		default:
			return end
		}
		end = i + 1
	}
	return end
}

func isDetail(l, head *logline.Line) bool {
	return l.Kind != logline.Progress && (l.Indent > head.Indent || l.Compares || has.Prefix(l.Body, javacDetails...))
}

// leadsToNote reports whether the include chain at line i introduces a note.
func (s *scanner) leadsToNote(i int) bool {
	for j := i; j < len(s.lines); j++ {
		if l := &s.lines[j]; !has.Prefix(l.Body, "In file included", "from ") {
			return j > i && strings.Contains(l.Body, ": note: ")
		}
	}
	return false
}

// startOfIncludeChain finds the lines with which a C++ compiler leads from the
// project's code to an error inside a header.
func (s *scanner) startOfIncludeChain(head int) int {
	first := head
	for first > max(0, head-lookBack) && !s.taken[first-1] {
		body := s.lines[first-1].Body
		if !has.Prefix(body, "In file included", "from ") && !has.Part(body, "required from", "required by", ": In ") {
			break
		}
		first--
	}
	return first
}
