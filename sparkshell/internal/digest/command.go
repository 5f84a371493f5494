package digest

import (
	"path"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/answer"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

// programsOf lists the programs of each family.
var programsOf = []struct{ family, programs string }{
	{format.Git, "git"},
	{format.Node, "npm npx pnpm yarn bun bunx node deno tsc jest vitest mocha eslint prettier"},
	{format.Python, "python pip uv uvx poetry pytest tox nox mypy ruff flake pylint"},
	{format.Rust, "cargo rustc"},
	{format.Go, "go gofmt golangci-lint gotestsum staticcheck"},
	{format.Ruby, "bundle bundler rake ruby rspec rubocop rails"},
	{format.JVM, "mvn mvnw gradle gradlew java javac kotlinc sbt"},
	{format.C, "make gmake cmake ctest ninja meson gcc g++ cc c++ clang clang++"},
	{format.CSharp, "dotnet msbuild"},
	{format.Swift, "swift swiftc xcodebuild"},
}

// answersOf lists the commands whose output is itself the answer.
var answersOf = []struct {
	kind     answer.Kind
	commands string
}{
	{answer.Matches, "rg grep egrep fgrep ag ack git:grep"},
	{answer.Commits, "git:log"},
	{answer.Diff, "diff git:diff git:show"},
	{answer.Paths, "find fd fdfind git:ls-files"},
	{answer.Text, `cat zcat bat head tail sed awk nl ls tree du df wc sort uniq cut tr jq yq seq echo printf env printenv
		ps xxd hexdump od strings stat file man journalctl dmesg git:status git:blame git:branch git:tag git:reflog git:shortlog
		git:ls-tree git:cat-file git:config git:rev-list git:remote go:doc go:list go:env npm:ls npm:view pip:list pip:freeze
		cargo:tree docker:logs docker:ps kubectl:get kubectl:logs kubectl:describe`},
}

const (
	// wrappers run the command that follows their own arguments.
	wrappers = "timeout env time nice nohup sudo stdbuf command exec"
	// takeSubcommand are named together with their first argument.
	takeSubcommand = "git go cargo npm npx pnpm yarn bun bunx deno dotnet swift bundle uv poetry pip docker kubectl sh bash python node"
)

// command is what a command line says about its output.
type command struct {
	name   string // for the summary, such as "go test"
	family string
	answer answer.Kind
	// readsLog is set if the command prints a log, whose end matters most.
	readsLog bool
}

func describe(argv []string) command {
	if len(argv) == 0 {
		return command{name: "output", family: format.Shell}
	}
	for len(argv) > 1 && isListed(wrappers, path.Base(argv[0])) {
		next := slices.IndexFunc(argv[1:], func(arg string) bool {
			return arg != "" && !strings.Contains(arg, "=") && !strings.ContainsAny(arg[:1], "-0123456789")
		})
		if next < 0 {
			break
		}
		argv = argv[1+next:]
	}
	base := strings.TrimSuffix(path.Base(strings.ReplaceAll(argv[0], `\`, "/")), ".exe")
	program := strings.TrimRight(base, "0123456789.")
	if isListed("sh bash zsh dash", program) && len(argv) > 2 && strings.HasPrefix(argv[1], "-") && strings.HasSuffix(argv[1], "c") {
		return describeScript(argv[2])
	}
	c := command{name: base, family: format.Shell}
	subcommand := firstOperand(argv[1:])
	switch {
	case len(argv) > 2 && argv[1] == "-m":
		c.name += " -m " + argv[2]
	case subcommand != "" && isListed(takeSubcommand, program):
		c.name += " " + subcommand
	}
	c.name = logline.Clip(logline.Clean(strings.ReplaceAll(c.name, "\n", " ")), 60)
	for _, entry := range programsOf {
		if isListed(entry.programs, program) {
			c.family = entry.family
		}
	}
	for _, entry := range answersOf {
		if isListed(entry.commands, program) || isListed(entry.commands, program+":"+subcommand) {
			c.answer = entry.kind
		}
	}
	if c.answer == answer.Commits && slices.ContainsFunc(argv, asksForChanges) {
		c.answer = answer.Text
	}
	c.readsLog = c.answer == answer.Text && (isListed("tail journalctl dmesg", program) || subcommand == "logs" ||
		program != "ls" && slices.ContainsFunc(argv[1:], func(arg string) bool { return has.Suffix(arg, ".log", ".out", ".err", ".log.gz") }))
	return c
}

// asksForChanges knows the options of git log that a list of subjects would not answer.
func asksForChanges(arg string) bool {
	return arg == "-p" || arg == "-u" || has.Prefix(arg, "--patch", "--stat", "--numstat", "--name-", "-L")
}

// describeScript describes a shell script by its first command that does work.
// If it has none, its output is an answer.
func describeScript(script string) command {
	first := command{name: "script", family: format.Shell}
	count := 0
	for _, words := range commandsOf(script) {
		for len(words) > 0 && (strings.Contains(words[0], "=") || isListed("if then elif else while until do ! {", words[0])) {
			words = words[1:]
		}
		if len(words) == 0 || isListed("cd export set source . true read test [ [[ for done fi }", words[0]) {
			continue
		}
		if words[0] == "exit" || words[0] == "false" {
			// The script decides its own verdict, so what it printed is no answer.
			return command{name: "script", family: format.Shell}
		}
		c := describe(words)
		if c.answer == answer.None {
			return c
		}
		if count++; count == 1 {
			first = c
		} else if !isListed("head tail sort", words[0]) {
			first.name, first.answer = "script", answer.Text
		}
	}
	return first
}

// commandsOf splits a script at its operators. It serves only to name the
// script, so it knows quotes and nothing else of the shell's grammar.
func commandsOf(script string) [][]string {
	var commands [][]string
	var quote rune
	previous := ' '
	isOperator := func(c rune) bool {
		defer func() { previous = c }()
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
		return quote == 0 && strings.ContainsRune(";|&\n()", c) && previous != '>' && previous != '\\'
	}
	start := 0
	for i, c := range script + "\n" {
		if isOperator(c) || i == len(script) {
			commands = append(commands, strings.Fields(strings.NewReplacer(`'`, "", `"`, "").Replace(script[start:i])))
			start = i + 1
		}
	}
	return commands
}

// firstOperand skips options, and the values of git's -C and -c.
func firstOperand(args []string) string {
	for i, arg := range args {
		if !has.Prefix(arg, "-", "+") && (i == 0 || args[i-1] != "-C" && args[i-1] != "-c") {
			return arg
		}
	}
	return ""
}

func isListed(list, word string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}
