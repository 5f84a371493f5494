package hook

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/dist/internal/runners"
	"omx/shared/codex"
	"omx/shared/codex/rollout"
	"omx/shared/jsondoc"
	"omx/shared/proc"
	"omx/shared/project"
	"omx/shared/rules"
	"omx/shared/shell"
	"omx/shared/userconfig"
)

const (
	shellTool      = "Bash"
	wrapperProduct = "sparkshell"
	maxCommand     = 8 << 10
	rulesDeadline  = 5 * time.Second
)

func rewriteHook() Hook {
	return Hook{
		Name: "pre-tool-use", Event: "PreToolUse", Matcher: "^" + shellTool + "$",
		Purpose: "puts sparkshell in front of tests, builds and linters",
		// On Windows the commands are PowerShell, which we do not parse.
		serves: func(p product.Product) bool { return p.Name == wrapperProduct && runtime.GOOS != "windows" },
		isOn:   func(on userconfig.Automatic) bool { return on.Digests },
		answer: rewrite,
	}
}

// rewrite puts sparkshell in front of a known runner, if that changes nothing but the output.
func rewrite(ctx context.Context, e event) (reply, error) {
	script := strings.Trim(e.Input.Command, " \t\n")
	if e.Tool != shellTool || runtime.GOOS == "windows" || len(script) > maxCommand {
		return reply{}, nil
	}
	argv, err := shell.Simple(script)
	if err != nil || !runners.Recognises(e.Dir, argv) {
		return reply{}, nil
	}
	p, err := product.Named(wrapperProduct)
	if err != nil {
		return reply{}, err
	}
	wrapper, err := locate.Built(p)
	if err != nil {
		return reply{}, err
	}
	wrapped := slices.Concat([]string{wrapper, "--"}, argv)
	rewritten := proc.Quote(wrapper) + " -- " + script
	// A comment line before the command, for one, would part it from the wrapper.
	if reread, err := shell.Simple(rewritten); err != nil || !slices.Equal(reread, wrapped) || isShadowed(e.SessionID, argv[0]) {
		return reply{}, nil
	}
	if hidden, err := isHidden(e, wrapper); hidden || err != nil {
		return reply{}, err
	}
	if ruled, err := isRuled(ctx, e, argv, wrapped); ruled || err != nil {
		return reply{}, err
	}
	// Codex ignores a rewrite without "allow", and still applies its approvals and sandbox.
	return reply{Output: codex.HookOutput{Permission: "allow", Rewrite: codex.ShellRewrite{Command: rewritten}}}, nil
}

// isRuled reports whether a rule covers any of the commands. Codex sees only the rewritten
// one, so the original would lose its rule, or gain one that was meant for the wrapper.
func isRuled(ctx context.Context, e event, commands ...[]string) (bool, error) {
	head, _ := rollout.ReadHead(e.Transcript) // an ephemeral session has no rollout
	set, err := rules.Load(e.Dir, head.Dir)
	if err != nil || set.Empty() {
		return false, err
	}
	if quoted, err := quotesScript(set.Files, e.Input.Command); quoted || err != nil {
		return quoted, err
	}
	ctx, cancel := context.WithTimeout(ctx, rulesDeadline)
	defer cancel()
	matches := make([]rules.Match, len(commands))
	var group errgroup.Group
	for i, argv := range commands {
		group.Go(func() (err error) {
			matches[i], err = set.Match(ctx, argv)
			return err
		})
	}
	err = group.Wait()
	return slices.ContainsFunc(matches, func(m rules.Match) bool { return m.Decision != rules.NoRule }), err
}

// quotesScript finds the rule that Codex saves for a script that it cannot split into words,
// such as one with a bare ^: [SHELL, "-lc", SCRIPT]. The event does not name the shell.
func quotesScript(files []string, script string) (bool, error) {
	quoted, err := jsondoc.Marshal(script)
	if err != nil {
		return false, err
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return false, err
		}
		if bytes.Contains(text, quoted) {
			return true, nil
		}
	}
	return false, nil
}

// isHidden reports a permission profile under which the wrapper could not start, or could
// not read Codex's rules and would refuse.
func isHidden(e event, wrapper string) (bool, error) {
	sandbox, err := turnSandbox(e.Transcript)
	if err != nil {
		return false, err
	}
	home, err := codex.Home()
	return slices.ContainsFunc([]string{wrapper, home}, func(path string) bool {
		real, err := project.RealPath(path)
		return err == nil && !sandbox.CanRead(real)
	}), err
}

// isShadowed reports whether the user's profile makes name a function or an alias, as version
// managers do. The wrapper starts programs, so it would run something else, or nothing.
func isShadowed(sessionID, name string) bool {
	home, err := codex.Home()
	if err != nil || sessionID == "" {
		return false
	}
	folder := filepath.Join(home, "shell_snapshots")
	entries, _ := os.ReadDir(folder) // without a snapshot there is nothing to go by
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), sessionID) {
			continue
		}
		snapshot, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		if bytes.Contains(snapshot, []byte("\n"+name+" ()")) || bytes.Contains(snapshot, []byte("\nalias "+name+"=")) {
			return true
		}
	}
	return false
}
