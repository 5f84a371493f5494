package command

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"github.com/urfave/cli/v2"
)

// execute runs the program as a child and ends with its exit code, since Windows has no exec.
func execute(path string, argv []string) error {
	// The console sends Ctrl+C to the child too; we stay until it has finished.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)

	cmd := exec.Command(path, argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return cli.Exit("", exit.ExitCode())
	}
	if err != nil {
		return fmt.Errorf("starting %s: %w", path, err)
	}
	return nil
}
