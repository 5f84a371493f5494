package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/sparkshell/internal/capture"
	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/runner"
	"omx/sparkshell/internal/savings"
	"omx/sparkshell/internal/store"
)

// run is one source's output on its way to being printed.
type run struct {
	settings
	source  source
	signals <-chan os.Signal
	stdout  meter
	output  *capture.Capture
	result  runner.Result
	// ending is a bullet that follows the note in the digest of a pane.
	ending string
}

// answer is what a run prints.
type answer struct {
	// whole is set if the output is printed as it came, in place of digest.
	whole  bool
	report *digest.Report
	digest digest.Digest
	// failures is set if the local reader found any, whatever a model says.
	failures bool
}

// condensing returns the action that condenses the output of a source.
func condensing(newSource func(*cli.Context) (source, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		settings, err := readSettings(c)
		if err != nil {
			return err
		}
		source, err := newSource(c)
		if err != nil {
			return err
		}
		r := &run{settings: settings, source: source}
		if err := r.collect(c.Context); err != nil {
			return r.fail(err)
		}
		if err := unlessPipeClosed(r.print(c.Context)); err != nil {
			return cli.Exit(fmt.Sprintf("printing the result: %v", err), r.result.Code)
		}
		if source.pane != nil {
			source.pane.finish()
		}
		runner.PassOnCtrlC(r.result)
		return cli.Exit("", r.result.Code)
	}
}

// collect takes in all of the source's output.
func (r *run) collect(ctx context.Context) (err error) {
	r.output = capture.New(capture.Options{Argv: r.source.argv, Hold: max(passBytes, r.budget)})
	r.signals = runner.CatchSignals()
	if err := r.source.checkRules(ctx); err != nil {
		return err
	}
	if r.source.start != nil && !r.json && isRegular(os.Stdout) {
		// A file is meant for a program, or for later, so it gets every byte.
		r.result, err = runner.RunUncaptured(r.source.start, r.signals)
		return err
	}
	defer r.watch()()
	if r.source.start == nil {
		r.result, err = r.source.read(r.signals, r.output.Write)
	} else {
		r.result, err = runner.Run(r.source.start, r.signals, r.output.Write)
	}
	return err
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// outcome is how the command that printed the output ended.
func (r *run) outcome() digest.Outcome {
	if r.source.start == nil {
		return r.source.outcome
	}
	return digest.Outcome{Known: true, ExitCode: r.result.Code, Signal: r.result.Signal}
}

// fail reports a source that gave no output. A program that asked for JSON still gets it.
func (r *run) fail(err error) error {
	r.result.Code = 1
	if start, ok := errors.AsType[*runner.StartError](err); ok {
		r.result.Code = start.Code()
	} else if r.source.start != nil && fault.CodeOf(err) == fault.NotAllowed {
		r.result.Code = proc.ExitNotExecutable
	}
	if r.json {
		failure := digest.Digest{Summary: err.Error(), Failures: []string{err.Error()}}
		_ = r.printJSON(answer{report: &digest.Report{Recognised: true}, digest: failure})
	}
	return cli.Exit(err, r.result.Code)
}

func (r *run) print(ctx context.Context) error {
	a := r.decide()
	if !a.whole {
		a.digest = r.withSummary(ctx, a)
		defer func() {
			savings.RecordDigest(r.output.Log().ID(), string(a.report.Family), r.output.Size(), r.stdout.bytes)
		}()
	}
	switch {
	case r.json:
		return r.printJSON(a)
	case a.whole:
		return r.output.Replay(os.Stdout, os.Stderr)
	}
	_, err := io.WriteString(&r.stdout, a.digest.Text)
	return err
}

// decide chooses between the whole output and a digest, and stores the output
// that a digest stands for.
func (r *run) decide() answer {
	size := r.output.Size()
	passes := r.output.Released() || r.passesUnread(size, r.output.Lines())
	if passes && !r.json && !r.output.Reading() {
		return answer{whole: true}
	}

	report := r.output.Report(r.outcome())
	log := r.output.Log()
	a := answer{report: report, digest: report.Fit(r.budget, r.note())}
	a.failures = len(a.digest.Failures) > 0
	a.whole = passes || r.passesOnceRead(size, report, a.digest.Text)
	if a.whole {
		log.Close()
		return a
	}

	promised := r.note()
	if r.source.pane != nil {
		r.ending = r.source.pane.ending(a.digest.Text, r.digestBudget()/8)
	}
	log.Keep()
	log.Close()
	if note := r.note(); note != promised {
		a.digest = report.Fit(r.digestBudget(), note)
	}
	return a
}

// digestBudget keeps a digest from being longer than the output itself.
func (r *run) digestBudget() int {
	return int(min(int64(r.budget), r.output.Size()))
}

// notice prints one line about sparkshell's own work.
func notice(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "sparkshell: "+format+"\n", args...)
}

// note is what stands under a digest's headline.
func (r *run) note() string {
	note := r.whereKept(r.result.LeftRunning)
	if r.ending == "" {
		return note
	}
	return note + "\n  - " + strings.ReplaceAll(r.ending, "\n", "\n    ")
}

// whereKept tells the reader of a digest how to get the rest of the output.
func (r *run) whereKept(leftRunning bool) string {
	log := r.output.Log()
	lines := page.Count(r.output.Lines(), "line")
	if leftRunning {
		lines += " (a background process may write more)"
	}
	switch {
	case log.Err() != nil:
		return fullOutputNote(lines, "not kept ("+storageTrouble(log.Err())+")")
	case log.Cut():
		return fmt.Sprintf("first %d MB of %s: %s", store.MaxBytes/1_000_000, lines, showCommand(log.ID()))
	}
	return fullOutputNote(lines, showCommand(log.ID()))
}

func fullOutputNote(lines, where string) string { return "full output, " + lines + ": " + where }

// storageTrouble names the cause of err in a few words.
func storageTrouble(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return err.Error()
}

// showCommand returns the command that prints the log id, or "" if there is none.
func showCommand(id string) string {
	if id == "" {
		return ""
	}
	return proc.Invocation() + " --show " + id
}
