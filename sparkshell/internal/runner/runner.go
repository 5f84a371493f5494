// Package runner runs one command, or reads piped text, and delivers the output
// as it arrives while passing signals on.
package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"omx/shared/proc"
	"omx/sparkshell/internal/digest"
)

// lateOutputGrace is how long output is still read after the command has ended.
// It is spent only when a background process keeps a pipe open.
const lateOutputGrace = 500 * time.Millisecond

// Sink receives output in arrival order, one call at a time. It must not retain p.
type Sink func(s digest.Stream, p []byte)

// Result is how a run ended.
type Result struct {
	proc.Exit
	// LeftRunning reports that a background process still held the output.
	LeftRunning bool
	// Interrupted reports that this process got a signal meanwhile.
	Interrupted bool
}

// Run runs argv once with this process's stdin, and returns when it has ended
// and its output has reached sink. The error is a *StartError if it never ran.
func Run(argv []string, signals <-chan os.Signal, sink Sink) (Result, error) {
	stdout, err := newPipe(digest.Stdout)
	if err != nil {
		return Result{}, err
	}
	defer stdout.close()
	stderr, err := newPipe(digest.Stderr)
	if err != nil {
		return Result{}, err
	}
	defer stderr.close()

	job := newJob()
	defer job.release()
	if err := start(argv, job, stdout.write, stderr.write); err != nil {
		return Result{}, &StartError{Name: argv[0], Err: err}
	}

	readers := drain(sink, stdout, stderr)
	result, err := await(argv[0], job, signals)
	if err != nil {
		return Result{}, err
	}

	late := time.AfterFunc(lateOutputGrace, func() {
		stdout.interrupt()
		stderr.interrupt()
	})
	defer late.Stop()
	readers.Wait()
	result.LeftRunning = stdout.held || stderr.held
	return result, nil
}

// RunUncaptured is Run for a command that writes to this process's stdout and stderr itself.
func RunUncaptured(argv []string, signals <-chan os.Signal) (Result, error) {
	job := newJob()
	defer job.release()
	if err := start(argv, job, os.Stdout, os.Stderr); err != nil {
		return Result{}, &StartError{Name: argv[0], Err: err}
	}
	return await(argv[0], job, signals)
}

// await passes signals on until the job has ended.
func await(name string, job *job, signals <-chan os.Signal) (Result, error) {
	stopForwarding := forward(signals, job)
	exit, err := job.wait()
	interrupted := stopForwarding()
	if err != nil {
		return Result{}, fmt.Errorf("waiting for %s: %w", name, err)
	}
	return Result{Exit: exit, Interrupted: interrupted}, nil
}

// drain reads each pipe into sink, to its end.
func drain(sink Sink, pipes ...*pipe) *sync.WaitGroup {
	var turn sync.Mutex
	var readers sync.WaitGroup
	for _, p := range pipes {
		// Our copy of the writing end would keep the pipe from ever ending.
		p.write.Close()
		readers.Go(func() {
			p.copyTo(func(s digest.Stream, chunk []byte) {
				turn.Lock()
				defer turn.Unlock()
				sink(s, chunk)
			})
		})
	}
	return &readers
}

// forward passes signals to the job until stop is called, which reports whether there were any.
func forward(signals <-chan os.Signal, job *job) (stop func() bool) {
	result := make(chan bool)
	go func() {
		for interrupted := false; ; interrupted = true {
			select {
			case result <- interrupted:
				return
			case sig := <-signals:
				job.forward(sig)
			}
		}
	}()
	return func() bool { return <-result }
}

// Read delivers in to sink as standard output, until it ends or a signal asks
// this process to stop.
func Read(in io.Reader, signals <-chan os.Signal, sink Sink) (Result, error) {
	// A read of stdin cannot be cancelled. So the goroutine that may be left
	// behind in one only hands its chunk over, and never calls sink.
	chunks, handled := make(chan []byte), make(chan struct{})
	ended := make(chan error, 1)
	go func() {
		ended <- readChunks(in, make([]byte, chunkSize), func(chunk []byte) {
			chunks <- chunk
			<-handled
		})
	}()
	for {
		select {
		case chunk := <-chunks:
			sink(digest.Stdout, chunk)
			handled <- struct{}{}
		case sig := <-signals:
			number, _ := sig.(syscall.Signal)
			return Result{Exit: proc.ExitBySignal(number), Interrupted: true}, nil
		case err := <-ended:
			if !errors.Is(err, io.EOF) {
				return Result{}, fmt.Errorf("reading standard input: %w", err)
			}
			return Result{}, nil
		}
	}
}

// StartError reports a command that could not be started.
type StartError struct {
	Name string
	Err  error
}

// Error names the command and the cause, as a shell would.
func (e *StartError) Error() string {
	var path *os.PathError
	switch {
	case errors.Is(e.Err, exec.ErrNotFound):
		return e.Name + ": command not found"
	case errors.As(e.Err, &path):
		return fmt.Sprintf("%s: %v", e.Name, path.Err)
	}
	return fmt.Sprintf("%s: %v", e.Name, e.Err)
}

// Code is the exit code that a shell would give: 127 or 126.
func (e *StartError) Code() int {
	return proc.StartFailureCode(e.Err)
}
