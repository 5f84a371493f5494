package locate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"omx/dist/internal/product"
	"omx/shared/jsondoc"
	"omx/shared/proc"
)

// askDeadline applies when the caller has set none.
const askDeadline = 2 * time.Second

// Question is a quick command for a product's binary.
type Question struct {
	Args      []string
	Input     []byte
	Dir       string // empty for the working directory
	SessionID string // the Codex session that asks, if it is not this process's own
}

// Ask runs a product's binary, if it is [Built], and returns what it printed.
// The error for a failed run is what the product said on stderr.
func Ask(ctx context.Context, p product.Product, q Question) (string, error) {
	path, err := Built(p)
	if err != nil {
		return "", err
	}
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, askDeadline)
		defer cancel()
	}
	cmd := proc.GroupCommand(ctx, path, q.Args...)
	cmd.Dir, cmd.Stdin = q.Dir, bytes.NewReader(q.Input)
	cmd.Env = append(cmd.Environ(), proc.InvokedAsVar+"="+InvokedAs(p, path))
	if q.SessionID != "" {
		cmd.Env = append(cmd.Env, "CODEX_SESSION_ID="+q.SessionID)
	}
	printed, err := cmd.Output()
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case hasExited && ctx.Err() != nil:
		return "", errors.New("no answer in time")
	case hasExited:
		return "", errors.New(cmp.Or(complaintIn(exit.Stderr), err.Error()))
	}
	return trimmedText(printed), err
}

// Glance returns the few lines in which a product shows a person its state in the working directory.
func Glance(ctx context.Context, p product.Product) (string, error) {
	return Ask(ctx, p, Question{Args: []string{"glance"}})
}

// complaintIn returns the sentence in what a product wrote to stderr, which a server's commands put in JSON.
func complaintIn(stderr []byte) string {
	return cmp.Or(jsondoc.AsObject(stderr).Text("error"), trimmedText(stderr))
}

func trimmedText(output []byte) string {
	return strings.TrimSpace(strings.ToValidUTF8(string(output), "\uFFFD"))
}
