// Package ask answers a question by the cheapest way that serves: a command, a
// ranking, or a model that starts from the ranking.
package ask

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"omx/explore/internal/agent"
	"omx/explore/internal/answer"
	"omx/explore/internal/guard"
	"omx/explore/internal/relation"
	"omx/explore/internal/route"
	"omx/explore/internal/search"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/files"
	"omx/shared/model"
	"omx/shared/redact"
)

// MaxQuestion is the size of the longest question, in bytes.
const MaxQuestion = 64 << 10

// Auto is the backend that uses a model if one can be reached.
const Auto = "auto"

// Request is one question.
type Request struct {
	Question        string
	Backend         string // auto, local, api or codex
	Spark, Fallback string
	Guard           *guard.Guard
	Sandbox         codex.Sandbox // of an MCP caller
	Session         string        // of an MCP caller
}

// Result is an answer, and for a command also its output as it was printed.
type Result struct {
	answer.Answer
	Output *route.Output
}

// Ask answers a question.
func Ask(ctx context.Context, request Request) (Result, error) {
	request.Question = strings.TrimSpace(request.Question)
	switch {
	case request.Question == "":
		return Result{}, fault.New(fault.InvalidInput, "the question is empty")
	case len(request.Question) > MaxQuestion:
		return Result{}, fault.New(fault.TooLarge, "the question is over %d KiB; ask about one thing", MaxQuestion>>10)
	}
	command, err := route.Parse(request.Question)
	if err != nil {
		return Result{}, err
	}
	var notice string
	if command != nil {
		output, err := command.Run(ctx, request.Guard, request.Sandbox)
		if !errors.Is(err, route.ErrCannotStart) {
			text, _ := redact.Text(output.Stdout + output.Stderr)
			return Result{answer.Answer{Answer: text, Backend: route.Backend, ExitCode: &output.ExitCode}, &output}, err
		}
		notice = fmt.Sprintf("Taken as a question, because %v.", err)
	}
	a, err := request.explore(ctx, notice)
	return Result{Answer: a}, err
}

func (r Request) explore(ctx context.Context, notice string) (answer.Answer, error) {
	tree, err := files.List(ctx, r.Guard.Dir, func(path string) bool { return r.Sandbox.CanRead(filepath.Join(r.Guard.Dir, path)) })
	if err != nil {
		return answer.Answer{}, err
	}
	present, err := r.search(ctx, tree)
	if err != nil {
		return answer.Answer{}, err
	}
	offline := present(notice)
	if r.Backend == answer.Local {
		return offline, nil
	}
	a, err := r.askModel(ctx, offline, tree.Files)
	switch {
	case err == nil:
		a.Notice = strings.TrimSpace(notice + " " + a.Notice)
		return a, nil
	case ctx.Err() != nil:
		return answer.Answer{}, errors.New("interrupted")
	case r.Backend == Auto && errors.Is(err, model.ErrUnreachable):
		return offline, nil
	}
	return present(fmt.Sprintf("%s No model answered (%v).", notice, err)), nil
}

// search does the offline work. The result fits its findings into an answer, beside a notice.
func (r Request) search(ctx context.Context, tree files.Tree) (present func(notice string) answer.Answer, err error) {
	question, isRelation := relation.Parse(r.Question)
	if isRelation && question.Symbol != "" {
		var codeIntel string
		if r.Sandbox.CanReadAll(tree.Root) {
			codeIntel = r.Guard.Sibling("omx-mcp-codeintel")
		}
		result, found, err := relation.Find(ctx, tree, question, codeIntel)
		if found || err != nil {
			return func(notice string) answer.Answer { return answer.FromRelation(result, notice) }, err
		}
	}
	ranking, err := search.Run(ctx, tree, r.Question)
	withCalls := isRelation && question.Kind == relation.Flow
	return func(notice string) answer.Answer { return answer.FromRanking(ranking, withCalls, notice) }, err
}

func (r Request) askModel(ctx context.Context, offline answer.Answer, paths []string) (answer.Answer, error) {
	backend := model.Backend(r.Backend)
	if r.Backend == Auto {
		backend = model.Auto
	}
	chosen, err := model.Choose(backend, os.Getenv("OMX_EXPLORE_CODEX_BIN"))
	if err != nil {
		return answer.Answer{}, err
	}
	if !r.Sandbox.CanReadAll(r.Guard.Root) {
		return answer.Answer{}, errors.New("the caller's sandbox hides files that a model's commands could read")
	}
	timeout, err := agent.Timeout()
	if err != nil {
		return answer.Answer{}, err
	}
	reader := agent.Agent{Route: chosen, Spark: r.Spark, Fallback: r.Fallback, Guard: r.Guard, Session: r.Session}
	reply, err := reader.Ask(ctx, r.Question, offline.Markdown(), timeout)
	if err != nil {
		return answer.Answer{}, err
	}
	a := answer.FromModel(reply.Text, answer.NewRepository(r.Guard, paths))
	a.Backend, a.Model = string(chosen.Backend), reply.Model
	return a, nil
}
