package route

import (
	"strings"
	"testing"
)

func TestAQuestionThatStartsLikeACommandIsAQuestion(t *testing.T) {
	for _, prompt := range []string{
		"git log parsing: where is it?", "git log parsing: where's it", "git diff --stat output, who renders it?",
		"git branch naming rules in this project", "git status handling (the porcelain one)", `git show "HEAD" special case?`,
		"git log 파싱은 어디에？", "git diff -U handling and the hunk headers", "git log parsing: where is 'it?'",
		"run find and replace over the buffer", "run ls is implemented where?", "run the tests", "git push", "git",
	} {
		if command, err := Parse(prompt); command != nil || err != nil {
			t.Errorf("%s: got %+v, %v", prompt, command, err)
		}
	}
}

func TestACommandWithWordsInItIsACommand(t *testing.T) {
	for prompt, want := range map[string]string{
		"git log --grep 'how is it?'": "git|log|--grep|how is it?", "git --no-pager diff a b": "git|diff|a|b",
		`git log --author me --grep="why is"`: "git|log|--author|me|--grep=why is", "git log --grep why": "git|log|--grep|why",
		"run grep the README": "grep|the|README", "Run rg 'where is it?' .": "rg|where is it?|.",
		"run find . -name in -o -name on": "find|.|-name|in|-o|-name|on",
	} {
		if command, err := Parse(prompt); err != nil || command == nil || strings.Join(command.Words, "|") != want {
			t.Errorf("%s: got %+v, %v", prompt, command, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("git --no-pager log -3 'a b'")
	f.Add("run rg x?")
	f.Fuzz(func(t *testing.T, prompt string) {
		if command, err := Parse(prompt); command != nil && (err != nil || len(command.Words) == 0) {
			t.Errorf("got %+v, %v", command, err)
		}
	})
}
