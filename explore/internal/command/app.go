// Package command is explore's two interfaces: the command line, and the MCP server.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"omx/explore/internal/agent"
	"omx/explore/internal/ask"
	"omx/explore/internal/guard"
	"omx/explore/internal/route"
	"omx/shared/cliapp"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/proc"
)

const (
	binary     = "omx-explore"
	backendVar = "OMX_EXPLORE_BACKEND"
	// activeVar is set for all that explore starts, so that none of it can start explore again.
	activeVar = "OMX_EXPLORE_ACTIVE"
)

// Main runs the program and returns its exit code.
func Main(args []string) int {
	app := &cli.App{
		Name:      binary,
		Usage:     "answer a question about a repository, read-only",
		UsageText: proc.Invocation() + " [options] QUESTION",
		Description: "The question is plain words, the name of a symbol, or a read-only command such as\n" +
			"'git log -5' or 'run rg TODO src'. Without a model, the answer is a ranking of files.",
		Flags:  flags(),
		Action: func(c *cli.Context) error { return withExitCode(act(c)) },
	}
	return cliapp.Run(app, optionsFirst(app, args))
}

func flags() []cli.Flag {
	toggle := func(name, usage string) cli.Flag {
		return &cli.BoolFlag{Name: name, Usage: usage, Hidden: usage == "", DisableDefaultText: true}
	}
	return []cli.Flag{
		&cli.StringFlag{Name: "cwd", Value: ".", Usage: "explore `DIR`"},
		&cli.StringFlag{Name: "prompt", Usage: "the `QUESTION`"},
		&cli.StringFlag{Name: "prompt-file", Usage: "read the question from `FILE`"},
		&cli.StringFlag{Name: "backend", Value: ask.Auto, EnvVars: []string{backendVar}, Usage: "`NAME`: auto, local (no model), api or codex"},
		&cli.StringFlag{Name: "model-spark", Usage: "the `MODEL` to ask first"},
		&cli.StringFlag{Name: "model-fallback", Usage: "the `MODEL` to ask if that fails"},
		toggle("json", "print one JSON object"),
		&cli.StringFlag{Name: "run", Usage: "run one `COMMAND` through the guard; exit 2 if it is refused"},
		toggle("classify", "print whether the prompt suits explore, or the normal path"),
		toggle("mcp", "serve the explore tool on stdio"),
		toggle(agent.ServeFlag, ""),
		toggle(agent.ForCodexFlag, ""),
	}
}

func act(c *cli.Context) error {
	if os.Getenv(activeVar) != "" && !c.Bool(agent.ServeFlag) {
		return cliapp.Usagef("explore cannot be started from inside explore (%s is set)", activeVar)
	}
	if err := os.Setenv(activeVar, "1"); err != nil {
		return err
	}
	if c.Bool("classify") {
		return classify(c)
	}
	request := ask.Request{
		Backend: strings.ToLower(strings.TrimSpace(c.String("backend"))),
		Spark:   c.String("model-spark"), Fallback: c.String("model-fallback"),
	}
	if request.Backend == "" {
		request.Backend = ask.Auto
	}
	if !slices.Contains([]string{"auto", "local", "api", "codex"}, request.Backend) {
		return cliapp.Usagef("the backend must be auto, local, api or codex, not %q", request.Backend)
	}
	if c.Bool("mcp") {
		if err := os.Chdir(c.String("cwd")); err != nil {
			return err
		}
		return server(request).ServeStdio(c.Context)
	}
	g, err := guard.New(c.String("cwd"))
	if err != nil {
		return err
	}
	g.ForCodex = codex.IsCaller() || c.Bool(agent.ForCodexFlag)
	switch {
	case c.Bool(agent.ServeFlag):
		return agent.Server(g).ServeStdio(c.Context)
	case c.IsSet("run"):
		return runGuarded(c, g)
	}
	request.Guard = g
	return answerQuestion(c, request)
}

func answerQuestion(c *cli.Context, request ask.Request) (err error) {
	request.Question, err = question(c)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(c)
	defer stop()
	result, err := ask.Ask(ctx, request)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		err = jsondoc.Print(result.Answer)
	case result.Output != nil:
		fmt.Fprint(os.Stderr, result.Output.Stderr)
		_, err = fmt.Print(result.Output.Stdout)
	default:
		_, err = fmt.Print(result.Markdown())
	}
	if err == nil && result.Output != nil {
		return exitWith(result.Output.ExitCode)
	}
	return err
}

func runGuarded(c *cli.Context, g *guard.Guard) error {
	if c.Args().Present() || strings.TrimSpace(c.String("run")) == "" {
		return cliapp.Usagef("--run takes the whole command as one quoted word, as in --run 'rg -n TODO src'")
	}
	for _, option := range []string{"json", "prompt", "prompt-file"} {
		if c.IsSet(option) {
			return cliapp.Usagef("--%s does not work with --run", option)
		}
	}
	ctx, stop := interruptible(c)
	defer stop()
	code, err := g.Run(ctx, c.String("run"), os.Stdout, os.Stderr)
	if err != nil {
		return err
	}
	return exitWith(code)
}

func classify(c *cli.Context) error {
	prompt, err := question(c)
	if err != nil {
		return err
	}
	verdict := "normal"
	if route.IsLookUp(prompt) {
		verdict = "explore"
	}
	if c.Bool("json") {
		return jsondoc.Print(map[string]string{"route": verdict})
	}
	_, err = fmt.Println(verdict)
	return err
}

// interruptible passes a signal on to the process groups that we start, which the terminal does not reach.
func interruptible(c *cli.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func exitWith(code int) error {
	if code == 0 {
		return nil
	}
	return cli.Exit("", code)
}

// withExitCode gives a refusal or a mistake in the input the exit code 2.
func withExitCode(err error) error {
	if _, has := errors.AsType[cli.ExitCoder](err); err == nil || has || fault.CodeOf(err) == fault.Failed {
		return err
	}
	if fault.CodeOf(err) == fault.NotAllowed {
		return cliapp.Usagef("refused: %v", err)
	}
	return cliapp.Usagef("%v", err)
}
