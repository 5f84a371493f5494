package route

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"omx/explore/internal/guard"
	"omx/shared/fault"
	"omx/shared/terms"
)

// Command is a prompt that is a command line.
type Command struct {
	Words []string
	// mayBeProse holds for the likes of "git log parsing", which only git can tell from "git log main".
	mayBeProse bool
}

// Parse returns the command that a prompt is, or nil if it is a question.
func Parse(prompt string) (*Command, error) {
	line, told := strings.CutPrefix(prompt, "run ")
	if !told {
		line, told = strings.CutPrefix(prompt, "Run ")
	}
	fields := slices.DeleteFunc(strings.Fields(line), isNoPager)
	isGit := len(fields) >= 2 && fields[0] == "git" && guard.IsGitQuery(fields[1])
	isListing := told && len(fields) > 0 && slices.Contains([]string{"find", "ls", "rg", "grep"}, fields[0])
	if (!isListing && !isGit) || readsAsQuestion(line, told) {
		return nil, nil
	}
	words, err := guard.Words(line)
	if err != nil && !told && fault.CodeOf(err) == fault.InvalidInput {
		return nil, nil // prose, with an apostrophe or a bracket in it
	}
	if err != nil {
		return nil, err
	}
	if isGit && len(words) > 1 && isNoPager(words[1]) {
		words = slices.Delete(words, 1, 2)
	}
	return &Command{Words: words, mayBeProse: !told && len(words) > 2 && !slices.ContainsFunc(words[2:], isNoWord)}, nil
}

func isNoPager(word string) bool { return word == "--no-pager" }

func isNoWord(text string) bool {
	return strings.ContainsFunc(strings.TrimRight(text, ".,:"), func(r rune) bool { return !unicode.IsLetter(r) })
}

// readsAsQuestion tells "git status is parsed where?" from a command, by the signs
// of a sentence outside quotes. A command with flags, or one that was asked for
// with "run", takes two of them: "run grep the README" is a search.
func readsAsQuestion(line string, told bool) bool {
	line = regexp.MustCompile(`(^|[\s=])('[^']*'|"[^"]*")`).ReplaceAllString(line, "$1''")
	signs, needed := 0, 1
	if strings.HasSuffix(line, "?") || strings.HasSuffix(line, "？") {
		if !told {
			return true
		}
		signs++
	}
	afterFlag := false
	for word := range strings.FieldsSeq(line) {
		word = strings.TrimRight(word, ".,:?")
		if len(word) > 1 && !afterFlag && terms.IsStopWord(word) {
			signs++
		}
		afterFlag = strings.HasPrefix(word, "-") && word != "-"
		if afterFlag || told {
			needed = 2
		}
	}
	return signs >= needed
}
