// Package model asks a small, fast model one question: through the user's own
// Codex by default, or through the Responses API if the user has chosen that.
//
// Choose finds the route, and Route.Ask uses it. Text is masked for secrets
// before it is sent.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"omx/shared/project"
	"omx/shared/redact"
	"omx/shared/spend"
)

// The models that are asked unless the user names others.
const (
	DefaultSpark    = "gpt-6-luna"
	DefaultFallback = "gpt-6.1-sol"
)

const (
	// CallsPerStep is the most tool calls that are answered in one step.
	CallsPerStep = 8
	// maxResponse is the most bytes that are read of one response or Codex event.
	maxResponse = 8 << 20
)

// Request is one question.
type Request struct {
	// Spark is asked first. Fallback is asked only after a rate limit, a used-up
	// quota, a lack of capacity, or an unknown or unavailable model. They are a
	// product's own settings; if empty, the common variables and defaults apply.
	Spark, Fallback string
	// AlwaysFallBack asks Fallback after any failure that leaves time for it.
	AlwaysFallBack bool
	// Timeout covers both models and all tool calls. It is required.
	Timeout time.Duration
	// Instructions replace the system prompt.
	Instructions string
	Prompt       string
	// Tool is the only tool that the model gets. It may be nil.
	Tool *Tool
	// Dir and Session say whom the tokens are counted for. If empty, they are this
	// process's working folder and the Codex session that started it.
	Dir, Session string
}

// Tool is one tool, described for both backends.
type Tool struct {
	// MaxSteps caps the rounds of calls; over the API the model then has to
	// answer. Codex does not show its rounds, so it is stopped with an error
	// after MaxSteps*CallsPerStep calls.
	MaxSteps int

	// Name, Description and Parameters, a JSON schema, declare the tool to the API.
	Name, Description, Parameters string
	// Call answers a call of the API's model; arguments is JSON as the model
	// wrote it. Calls run concurrently, and their results are masked.
	Call func(ctx context.Context, arguments string) string

	// Server is the absolute path and the arguments of the MCP server that
	// offers the tool to Codex, under the name ServerName. It starts in an empty
	// folder, outside any sandbox, and has to mask its results itself.
	Server []string
	// ServerEnv is added to the few variables that Codex gives a server.
	ServerEnv map[string]string
}

// Reply is a model's answer.
type Reply struct {
	Text  string
	Model string // the one that answered
}

// Ask sends the request. Its error is one line, and names each model that
// failed. When ctx ends or the time is up, so does every process it started.
func (r Route) Ask(ctx context.Context, request Request) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, request.Timeout, fmt.Errorf("no answer within %v", request.Timeout))
	defer cancel()
	request.Prompt, _ = redact.Text(request.Prompt)
	spark := cmp.Or(strings.TrimSpace(request.Spark), variable("OMX_DEFAULT_SPARK_MODEL"), variable("OMX_SPARK_MODEL"), DefaultSpark)
	fallback := cmp.Or(strings.TrimSpace(request.Fallback), variable("OMX_DEFAULT_FRONTIER_MODEL"), DefaultFallback)

	reply, sparkErr := r.askModel(ctx, spark, request)
	if sparkErr == nil || fallback == spark || ctx.Err() != nil {
		return reply, sparkErr
	}
	if !request.AlwaysFallBack && !anotherMayAnswer(errors.Unwrap(sparkErr).Error()) {
		return reply, sparkErr
	}
	reply, err := r.askModel(ctx, fallback, request)
	if err != nil {
		return reply, fmt.Errorf("%w; then %w", sparkErr, err)
	}
	return reply, nil
}

func (r Route) askModel(ctx context.Context, name string, request Request) (Reply, error) {
	ask := r.askCodex
	if r.Backend == API {
		ask = askAPI
	}
	used := spend.Call{Model: name}
	text, err := ask(ctx, name, request, &used)
	request.record(used)
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil && strings.TrimSpace(text) == "":
		err = errors.New("the answer was empty")
	}
	if err != nil {
		return Reply{}, &failure{model: name, cause: err}
	}
	return Reply{Text: text, Model: name}, nil
}

// record stores what a model used, whether or not it answered.
func (r Request) record(used spend.Call) {
	if used.Input+used.Output == 0 {
		return
	}
	used.Tool = strings.TrimPrefix(strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), "omx-")
	used.Project, _ = project.RealPath(cmp.Or(r.Dir, "."))
	used.Session = r.Session
	spend.Record(used)
}

// TimeoutFrom reads a variable that holds milliseconds. If it is not set, the
// result is byDefault.
func TimeoutFrom(name string, byDefault time.Duration) (time.Duration, error) {
	text := variable(name)
	if text == "" {
		return byDefault, nil
	}
	ms, err := strconv.ParseInt(text, 10, 32)
	if err != nil || ms < 1 {
		return 0, fmt.Errorf("%s must be a positive number of milliseconds, not %q", name, text)
	}
	return time.Duration(ms) * time.Millisecond, nil
}

func variable(name string) string {
	return strings.TrimSpace(os.Getenv(name))
}
