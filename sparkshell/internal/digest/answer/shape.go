package answer

import (
	"path"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/has"
)

// reshaping lists, for each kind of answer, the options after which its lines
// no longer count what they usually do.
var reshaping = map[cmdline.Answer]struct {
	letters string   // of short options
	starts  []string // of other options
}{
	cmdline.Matches: {"ABCchlLopUzZ0123456789", []string{
		"--context", "--after", "--before", "--count", "--files", "--only-matching", "--heading", "--pretty", "--no-filename", "--json",
		"--vimgrep", "--passthru", "--multiline", "--null", "--stats", "--function-context", "--show-function", "--name-only", "--group",
	}},
	cmdline.Diff:  {"", []string{"--word-diff", "--color-words", "--side-by-side", "-y", "--cc", "--submodule"}},
	cmdline.Paths: {"", []string{"-ls", "-print0", "-printf", "--print0", "--list-details", "--stage", "-z", "-0", "-l", "-s"}},
}

// ChangesShape reports whether c prints its answer in a form that an Excerpt would miscount.
func ChangesShape(c cmdline.Command) bool {
	options := reshaping[c.Answer]
	args := c.Argv[1:]
	reshapes := func(arg string) bool {
		isShort := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		return (isShort && strings.ContainsAny(arg, options.letters)) || has.Prefix(arg, options.starts...)
	}
	return slices.ContainsFunc(args, reshapes) || (c.Answer == cmdline.Matches && searchesOneFile(c))
}

// searchesOneFile reports a search whose lines start with no file's name.
func searchesOneFile(c cmdline.Command) bool {
	operands := slices.DeleteFunc(slices.Clone(c.Argv[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if len(operands) < 2 || c.Program == "git" {
		return false
	}
	isFile := func(arg string) bool { return len(path.Ext(arg)) > 1 && !strings.ContainsAny(arg, "*?{[") }
	before := operands[1 : len(operands)-1]
	return isFile(operands[len(operands)-1]) && !slices.ContainsFunc(before, isFile)
}
