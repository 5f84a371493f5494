package logline

import (
	"cmp"
	"strings"

	"omx/shared/textfile"
	"omx/sparkshell/internal/digest/has"
)

// cutRunnerStamp removes the stamp that GitHub Actions, Azure Pipelines and GitLab
// put before every line, with the job and step columns that "gh run view" adds.
func cutRunnerStamp(s string) string {
	const layout = "0000-00-00T00:00:00.0000000Z"
	s = strings.TrimPrefix(s, textfile.BOM)
	// GitLab's goes on with a stream's number, its letter, and a space or a plus.
	const gitLab = "0000-00-00T00:00:00.000000Z 00"
	if fits(s, gitLab) && has.Prefix(s[len(gitLab):], "O ", "E ", "O+", "E+") {
		return s[len(gitLab)+2:]
	}
	rest := s
	if _, afterJob, ok := strings.Cut(s, "\t"); ok && !fits(s, layout) {
		_, rest, _ = strings.Cut(afterJob, "\t")
		rest = strings.TrimPrefix(rest, textfile.BOM)
	}
	if !fits(rest, layout) {
		return s
	}
	return strings.TrimPrefix(rest[len(layout):], " ")
}

// fits reports whether s starts like layout, in which 0 stands for any digit.
func fits(s, layout string) bool {
	if len(s) < len(layout) {
		return false
	}
	for i := range len(layout) {
		if s[i] != layout[i] && (layout[i] != '0' || !isDigit(s[i])) {
			return false
		}
	}
	return true
}

// cutPrefixes removes what loggers and task runners put before a tool's own
// text, and reports whether that included a time.
func cutPrefixes(s string) (rest string, timed bool) {
	for range 3 {
		n := timeLength(s)
		timed = timed || n > 0
		if n == 0 {
			n = cmp.Or(antTaskLength(s), labelLength(s))
		}
		if n == 0 {
			break
		}
		s = strings.TrimPrefix(s[n:], " ")
	}
	return s, timed
}

// timeLength measures a leading time of day, with or without date and brackets.
func timeLength(s string) int {
	rest := strings.TrimPrefix(s, "[")
	bracketed := len(rest) < len(s)
	if fits(rest, "0000-00-00") || fits(rest, "0000/00/00") {
		rest = rest[min(len(rest), len("0000-00-00 ")):]
	}
	if !fits(rest, "00:00:00") {
		return 0
	}
	rest = strings.TrimLeft(rest, "0123456789:.,+-Z")
	if bracketed {
		rest = strings.TrimPrefix(rest, "]")
	}
	return len(s) - len(rest)
}

// antTaskLength measures the name of an Ant task, which is aligned to the right: "    [javac]".
func antTaskLength(s string) int {
	const column = len("    [javac]")
	name, ok := strings.CutPrefix(strings.TrimLeft(s, " "), "[")
	rest := strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz:")
	length := len(s) - len(rest) + 1
	isAligned := length == column || (length > column && s[0] != ' ')
	if !ok || !strings.HasPrefix(rest, "]") || !isAligned {
		return 0
	}
	return length
}

// labelLength measures a leading label: a level ("[INFO]"), a BuildKit step
// ("#7 0.15"), a process id ("==41=="), a Compose service ("web-1  |") or a
// workspace task ("app:test:", "packages/app test:").
func labelLength(s string) int {
	first, rest, _ := strings.Cut(s, " ")
	if len(first) < 2 {
		return 0
	}
	switch first {
	case "[INFO]", "[ERROR]", "[WARNING]", "[WARN]", "[info]", "[error]", "[warn]", "[exec]", "[java]", "[javac]", "[junit]":
		return len(first)
	}
	second, _, _ := strings.Cut(rest, " ")
	switch {
	case strings.HasPrefix(first, "##[error]"):
		return len("##[error]")
	case isBuildStep(first, second), isWorkspaceTask(first, second):
		return len(first) + 1 + len(second)
	case isProcessID(first), has.Suffix(first, ":test:", ":build:", ":lint:", ":typecheck:"):
		return len(first)
	case isLetter(first[0]) && has.Suffix(first, "-1", "_1"):
		if after, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), "|"); ok {
			return len(s) - len(after)
		}
	}
	return 0
}

func isBuildStep(number, seconds string) bool {
	return number[0] == '#' && isNumber(number[1:]) && strings.Contains(seconds, ".") && isNumber(seconds)
}

func isWorkspaceTask(folder, task string) bool {
	return (task == "test:" || task == "build:" || task == "lint:") && strings.Contains(folder, "/")
}

func isProcessID(word string) bool {
	return strings.HasPrefix(word, "==") && strings.HasSuffix(word, "==") && isNumber(strings.Trim(word, "="))
}

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// isNumber accepts digits with decimal points.
func isNumber(s string) bool {
	return s != "" && isDigit(s[0]) && strings.TrimLeft(s, "0123456789.") == ""
}
