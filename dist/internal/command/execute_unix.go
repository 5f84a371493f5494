//go:build unix

package command

import (
	"fmt"
	"os"
	"syscall"
)

// execute replaces this process, so that signals, streams and the exit status need no relay.
func execute(path string, argv []string) error {
	err := syscall.Exec(path, argv, os.Environ())
	return fmt.Errorf("starting %s: %w", path, err)
}
