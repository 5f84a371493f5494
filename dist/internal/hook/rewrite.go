package hook

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/dist/internal/tasks"
	"omx/shared/cmdline"
	"omx/shared/codex"
	"omx/shared/codex/rollout"
	"omx/shared/proc"
	"omx/shared/project"
	"omx/shared/userconfig"
)

const (
	shellTool      = "Bash"
	wrapperProduct = "sparkshell"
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

// rewrite puts sparkshell in front of each runner of a command line, if that changes
// nothing but the output.
func rewrite(ctx context.Context, e event) (reply, error) {
	if e.Tool != shellTool || runtime.GOOS == "windows" {
		return reply{}, nil
	}
	runners := cmdline.Runners(e.Input.Command, tasks.Project(e.Dir))
	if len(runners) == 0 || isRemote(e) {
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
	w := wrapping{original: e.Input.Command, wrapper: wrapper}
	profile := shellProfile(e.SessionID)
	w.runners = slices.DeleteFunc(runners, func(r cmdline.Runner) bool {
		return isShadowed(profile, r.Words[0]) || (r.Quoted && w.needsQuotes())
	})
	if len(w.runners) == 0 {
		return reply{}, nil
	}
	if hidden, err := isHidden(e, wrapper); hidden || err != nil {
		return reply{}, err
	}
	if ruled, err := w.isRuled(ctx, e); ruled || err != nil {
		return reply{}, err
	}
	// Codex ignores a rewrite without "allow", and still applies its approvals and sandbox.
	return reply{Output: codex.HookOutput{Permission: "allow", Rewrite: codex.ShellRewrite{Command: w.rewritten()}}}, nil
}

// A wrapping is a command line, and the places in it where the wrapper goes.
type wrapping struct {
	original string
	runners  []cmdline.Runner
	wrapper  string // its path
}

func (w wrapping) rewritten() string {
	return cmdline.Wrap(w.original, w.runners, proc.Quote(w.wrapper)+" -- ")
}

func (w wrapping) needsQuotes() bool { return proc.Quote(w.wrapper) != w.wrapper }

// isRemote reports a command for another machine, where the wrapper's path means nothing.
// Before 0.177, Codex does not say so in the event.
func isRemote(e event) bool {
	return e.IsRemote || os.Getenv("CODEX_EXEC_SERVER_URL") != "" || rollout.IsRemote(e.Transcript)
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

// shellProfile returns Codex's snapshot of the user's shell profile, if it has one.
func shellProfile(sessionID string) []byte {
	home, err := codex.Home()
	if err != nil || sessionID == "" {
		return nil
	}
	folder := filepath.Join(home, "shell_snapshots")
	entries, _ := os.ReadDir(folder) // without a snapshot there is nothing to go by
	var profile []byte
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), sessionID) {
			snapshot, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
			profile = append(profile, snapshot...)
		}
	}
	return profile
}

// isShadowed reports whether the profile makes name a function or an alias, as some version
// managers do for npm. The wrapper starts programs, so it would run something else, or nothing.
func isShadowed(profile []byte, name string) bool {
	if bytes.Contains(profile, []byte("\nalias "+name+"=")) {
		return true
	}
	if !bytes.Contains(profile, []byte("\n"+name+" ()")) {
		return false
	}
	_, err := exec.LookPath(name)
	return err != nil || !cmdline.HasShellHook(name)
}
