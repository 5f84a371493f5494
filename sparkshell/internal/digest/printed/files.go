package printed

import (
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// leastFiles is how many lines make a list.
const leastFiles = 4

// TakeFileLists finds lines that say the same of one file each, as formatters print them,
// and marks them as taken. Each list becomes a finding that names all of its files.
func TakeFileLists(log *logline.Log, known *format.Reading, failed bool) []evidence.Finding {
	type list struct {
		lines []int
		names []evidence.Name
	}
	var lists []*list
	byRemark := map[string]*list{}
	for i := range log.Lines {
		if known.Taken[i] {
			continue
		}
		file, remark, ok := fileToFix(&log.Lines[i])
		if !ok {
			continue
		}
		if byRemark[remark] == nil {
			byRemark[remark] = &list{}
			lists = append(lists, byRemark[remark])
		}
		l := byRemark[remark]
		if n := len(l.names); n > 0 && l.names[n-1].File == file {
			continue // a message that recurs
		}
		l.lines, l.names = append(l.lines, i), append(l.names, evidence.Name{File: file})
	}
	var findings []evidence.Finding
	for _, l := range lists {
		if len(l.lines) < leastFiles {
			continue
		}
		known.Take(l.lines)
		head := evidence.QuoteLine(log, l.lines[0], weight.FileList)
		head.Suffix = evidence.Times(log, len(l.lines), " alike")
		findings = append(findings, evidence.Finding{Section: sectionOf(&log.Lines[l.lines[0]], failed), Quotes: []evidence.Quote{head}, Names: l.names})
	}
	return findings
}

// fileToFix splits a line into a file's name and what it says of the file. That is nothing, or that something is amiss.
func fileToFix(l *logline.Line) (file, remark string, ok bool) {
	const longest, mostWords = 300, 8
	if (l.Kind != logline.Plain && l.Kind != logline.Warning) || l.Timed || len(l.Body) > longest {
		return "", "", false
	}
	if strings.Count(l.Body, " ") >= mostWords {
		return "", "", false
	}
	for field := range strings.FieldsSeq(l.Body) {
		if word := strings.Trim(field, `"'():,`); logline.IsFileName(word) {
			file = word
			break
		}
	}
	isAmiss := l.Kind == logline.Warning || l.Alarm > 0 || has.Part(l.Body, "format", "Would ", "would ", "needs ", "sorted")
	if file == "" || (file != l.Body && !isAmiss) {
		return "", "", false
	}
	return file, strings.Replace(l.Text, file, "", 1), true
}

func sectionOf(l *logline.Line, failed bool) evidence.Section {
	switch {
	case failed && l.Kind != logline.Warning && l.Alarm >= weight.Clear:
		return evidence.Failures
	case l.Kind == logline.Warning || l.Alarm > 0:
		return evidence.Warnings
	}
	return evidence.Summary
}
