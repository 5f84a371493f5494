// Package sparkshell holds what other products know about omx-sparkshell: how to
// have it condense output that they already hold, and where it stores things.
package sparkshell

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/proc"
)

// BinVar names the binary to use in place of the installed one.
const BinVar = "OMX_SPARKSHELL_BIN"

// Run is a command that has ended. It is a line of input to --stdin --batch.
type Run struct {
	// Command is the shell script that ran. It only says how to read Output.
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	Output   string `json:"output"`
}

// Printed is what sparkshell would print for a Run. It is a line of output from --stdin --batch.
type Printed struct {
	// Whole is set if the output would pass unchanged. Text is then empty.
	Whole bool   `json:"whole"`
	Text  string `json:"text"`
}

// Find returns the path of the binary.
func Find() (string, error) {
	if named := os.Getenv(BinVar); named != "" {
		return named, nil
	}
	return proc.Sibling("omx-sparkshell")
}

// Digest returns what sparkshell prints for a run in dir: its output if that is
// short, else a digest that names the stored output. Secrets are not masked.
func Digest(ctx context.Context, dir string, run Run) (string, error) {
	printed, err := call(ctx, dir, []byte(run.Output),
		"--stdin", "--summary=local", "--command="+run.Command, "--exit-code="+strconv.Itoa(run.ExitCode))
	return string(printed), err
}

// Preview returns what sparkshell would have printed for each run. It starts one
// process for all of them, which runs nothing and stores nothing.
func Preview(ctx context.Context, runs []Run) ([]Printed, error) {
	var input bytes.Buffer
	encoder := jsontext.NewEncoder(&input, jsontext.AllowInvalidUTF8(true))
	for _, run := range runs {
		if err := json.MarshalEncode(encoder, run); err != nil {
			return nil, err
		}
	}
	output, err := call(ctx, "", input.Bytes(), "--stdin", "--batch")
	if err != nil {
		return nil, err
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(output))
	printed := make([]Printed, len(runs))
	for i := range printed {
		if err := json.UnmarshalDecode(decoder, &printed[i]); err != nil {
			return nil, fmt.Errorf("reading sparkshell's answer: %w", err)
		}
	}
	return printed, nil
}

func call(ctx context.Context, dir string, input []byte, args ...string) ([]byte, error) {
	program, err := Find()
	if err != nil {
		return nil, err
	}
	var complaint strings.Builder
	cmd := proc.GroupCommand(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running sparkshell: %w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return output, nil
}
