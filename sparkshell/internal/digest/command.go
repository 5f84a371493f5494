package digest

import (
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/answer"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

const longestName = 60

// command is what a command line says about its output.
type command struct {
	name   string // for the summary, such as "go test"
	family cmdline.Family
	answer cmdline.Answer
	// filtered is set if a pipe may have dropped lines, so that counting the rest gives no true total.
	filtered bool
	// asksForMore is set if an option asks for prints or a list, or a search has picked the lines.
	asksForMore bool
	// failsFast is set if go test was told to stop at the first failure.
	failsFast bool
	// runsAnyTool is set if only the output can tell the family, as with make.
	runsAnyTool bool
	kind        cmdline.Kind
}

func describe(argv []string) command {
	if len(argv) == 0 {
		return command{name: "output", family: cmdline.ShellFamily, runsAnyTool: true}
	}
	all := cmdline.Describe(argv)
	main := cmdline.Main(all)
	c := command{
		name:   logline.Clip(logline.Clean(strings.ReplaceAll(main.Name, "\n", " ")), longestName),
		family: main.Family, answer: main.Answer,
		failsFast: slices.Contains(main.Argv, "-failfast"), kind: main.Kind,
		runsAnyTool: main.Family == cmdline.ShellFamily || main.Program == "make",
	}
	if main.Program == "exit" || main.Program == "false" {
		c.name = "script" // it decides its own verdict, so what it printed is no answer
	}
	answers := 0
	for i, each := range all {
		c.asksForMore = c.asksForMore || asksForMore(each)
		switch {
		case i > 0 && all[i-1].Output == cmdline.Piped:
			c.addFilter(each)
		case each.Answer != cmdline.NoAnswer && each.Output != cmdline.Captured:
			answers++
		}
	}
	c.settleAnswer(main, answers)
	return c
}

// addFilter notes a command that the output is piped through.
func (c *command) addFilter(filter cmdline.Command) {
	c.filtered = c.filtered || !passesAllLines(filter.Program)
	c.asksForMore = c.asksForMore || filter.Kind == cmdline.Search
}

// settleAnswer makes an answer plain text unless it is main's alone, in its usual form.
func (c *command) settleAnswer(main cmdline.Command, answers int) {
	switch {
	case c.answer == cmdline.NoAnswer:
	case answers > 1:
		c.name, c.answer = "script", cmdline.Text
	case c.answer != cmdline.Log && (c.filtered || answer.ChangesShape(main)):
		c.answer = cmdline.Text
	}
}

func passesAllLines(program string) bool {
	return slices.Contains([]string{"tee", "cat", "sort"}, program)
}

// asksForMore reports whether c was asked for more than its verdict. Coverage, timings
// and skip reasons are also recognised in the output, since a script may ask for them.
func asksForMore(c cmdline.Command) bool {
	if c.Answer != cmdline.NoAnswer {
		return false
	}
	return c.Verbatim || slices.ContainsFunc(c.Argv[1:], func(arg string) bool {
		switch {
		case has.Prefix(arg, "--nocapture", "--no-capture", "--capture=", "--show-output", "--log-cli", "log_cli", "--setup-show",
			"--disable-console-intercept", "--info", "--debug", "--trace", "--stats"):
			return true
		case c.Program == "pytest":
			return has.Prefix(arg, "-r") || cmdline.HasShortOption(arg, 's')
		case c.Family == cmdline.Go:
			return slices.Contains([]string{"-v", "-v=true", "-test.v", "-json"}, arg)
		}
		return arg == "bench"
	})
}
