package cmdline

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Options that mean the same to every runner.
const (
	endlessOptions = "--watch --watchAll --watch-all --watch-path --serve --interactive --ui --open --pdb --inspect-brk " +
		"--inspect-wait --looponfail --continuous --lsp"
	verbatimOptions = "-h -help --help --version --usage -list --list --list-tests --listTests --showConfig --show-config " +
		"--print-config --explain --dry-run --dryrun --stdin --tap --teamcity --porcelain --xml --sarif"
	// formatOptions take the name of a format.
	formatOptions  = "-f -o -O -R --format --formatter --output --output-format --out-format --message-format --reporter --reporters --test-reporter"
	machineFormats = "json jsonl ndjson xml junit tap sarif checkstyle"
)

// applyOptions sets the traits that depend on the options and operands of c, a use of p.
func (c *Command) applyOptions(p *program) {
	args := c.Argv[1:]
	isBare := len(args) == 0 || (len(args) == 1 && has("-l --login", args[0]))
	switch {
	case p.bare == bareUnknown && isBare:
		c.Kind = Other
	case p.prompts, p.bare == bareInteractive && isBare:
		c.Endless = c.Endless || !c.fed
	}
	c.Endless = c.Endless || hasOption(p.endless, args)
	c.ends = c.ends || waitsForSomething(p.operands(args))
	if c.Kind == GitHub && len(args) > 0 && args[0] == "api" && slices.ContainsFunc(args, isJobLog) {
		c.Kind = CILog
	}
	c.StopsReading = stopsReading(p, args)
	switch {
	case c.Kind == CILog: // whose --watch ends with the run
		c.Verbatim = hasOption("--json --jq -h --help", args)
	case c.Kind.IsRunner() || c.Kind == Other:
		c.Endless = c.Endless || hasOption(endlessOptions, args)
		c.Verbatim = c.Verbatim || hasOption(p.verbatim, args) || asksForAnswer(args)
	case c.Answer == Commits && slices.ContainsFunc(args, asksForChanges):
		c.Answer = Text
	case c.Answer == Text && c.Program != "ls" && slices.ContainsFunc(args, isLogFile):
		c.Answer = Log
	}
}

// waitsForSomething reports the subcommand that many programs have for blocking until
// something is ready: "kubectl wait", "docker wait", "aws ec2 wait".
func waitsForSomething(operands []string) bool {
	return slices.Contains(operands[:min(2, len(operands))], "wait")
}

// asksForAnswer reports options that make a runner print a list, help or a machine's format.
func asksForAnswer(args []string) bool {
	if hasOption(verbatimOptions, args) {
		return true
	}
	for i, arg := range args {
		option, value, inline := strings.Cut(arg, "=")
		if !inline && i+1 < len(args) {
			value = args[i+1]
		}
		format, _, _ := strings.Cut(strings.ToLower(value), "-") // as in json-render-diagnostics
		switch {
		case arg == "-" || strings.HasSuffix(arg, "/dev/stdout"):
			return true
		case has(formatOptions, option) && has(machineFormats, format):
			return true
		case isOption(option) && slices.Contains(splitName(option), "json") && value != "false":
			return true
		}
	}
	return false
}

// asksForChanges knows the options of git log that a list of subjects would not answer.
func asksForChanges(arg string) bool {
	startsWith := func(prefix string) bool { return strings.HasPrefix(arg, prefix) }
	return arg == "-p" || arg == "-u" || slices.ContainsFunc([]string{"--patch", "--stat", "--numstat", "--name-", "-L"}, startsWith)
}

func isJobLog(endpoint string) bool {
	return strings.Contains(endpoint, "/actions/jobs/") && strings.HasSuffix(endpoint, "/logs")
}

func isLogFile(name string) bool {
	return has(".log .out .err", path.Ext(strings.TrimSuffix(name, ".gz")))
}

// quits finds sed's q command and awk's exit.
var quits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[0-9/;{$ ])[qQ] *($|[;}])|\bexit\b`) })

func stopsReading(p *program, args []string) bool {
	switch p.stops {
	case "":
		return false
	case stopsAlways:
		return true
	case stopsByScript:
		return slices.ContainsFunc(args, quits().MatchString)
	}
	for option := range strings.FieldsSeq(p.stops) {
		inGroup := func(arg string) bool { return len(option) == 2 && HasShortOption(arg, rune(option[1])) }
		if hasOption(option, args) || slices.ContainsFunc(args, inGroup) {
			return true
		}
	}
	return false
}
