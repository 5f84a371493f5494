package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"omx/shared/redact"
	"omx/shared/spend"
)

const defaultBaseURL = "https://api.openai.com/v1/"

// askAPI asks the Responses API, and answers its tool calls until there are none.
// It adds the tokens of each step to used.
func askAPI(ctx context.Context, name string, request Request, used *spend.Call) (string, error) {
	service := responses.NewResponseService(
		option.WithBaseURL(cmp.Or(variable("OPENAI_BASE_URL"), defaultBaseURL)),
		option.WithAPIKey(variable("OPENAI_API_KEY")),
		option.WithMaxRetries(0), // the fallback model is the retry
		option.WithMiddleware(checkResponse),
	)
	params := responses.ResponseNewParams{
		Model:        name,
		Instructions: param.NewOpt(request.Instructions),
		Store:        param.NewOpt(false),
		Reasoning:    shared.ReasoningParam{Effort: shared.ReasoningEffortLow},
	}
	input := &params.Input.OfInputItemList
	*input = append(*input, responses.ResponseInputItemParamOfMessage(request.Prompt, responses.EasyInputMessageRoleUser))
	tool := request.Tool
	if tool != nil {
		tool.offer(&params)
	}

	for step := 0; ; step++ {
		last := tool == nil || step >= tool.MaxSteps
		if last && tool != nil {
			params.ToolChoice.OfToolChoiceMode = param.NewOpt(responses.ToolChoiceOptionsNone)
		}
		response, err := service.New(ctx, params)
		if err != nil {
			return "", err
		}
		if response == nil {
			return "", errors.New("the response was empty")
		}
		used.Input += response.Usage.InputTokens
		used.Cached += response.Usage.InputTokensDetails.CachedTokens
		used.Output += response.Usage.OutputTokens
		if err := unfinished(response); err != nil {
			return "", err
		}
		var calls []responses.ResponseFunctionToolCall
		for _, item := range response.Output {
			// With storage off, the server knows only what is sent back to it.
			*input = append(*input, param.Override[responses.ResponseInputItemUnionParam](jsontext.Value(item.RawJSON())))
			if item.Type == "function_call" {
				calls = append(calls, item.AsFunctionCall())
			}
		}
		if len(calls) == 0 {
			return finalAnswer(response)
		}
		if last {
			return "", fmt.Errorf("no answer after %d steps of tool calls", step)
		}
		*input = append(*input, tool.answer(ctx, calls)...)
	}
}

// checkResponse bounds a response's size, and turns a refusal into an error with
// the server's own words, in whatever form they come.
func checkResponse(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // the status is reason enough
	return nil, fmt.Errorf("status %s: %s", response.Status, body)
}

func unfinished(response *responses.Response) error {
	switch response.Status {
	case responses.ResponseStatusCompleted, "": // some compatible servers send no status
		return nil
	case responses.ResponseStatusFailed:
		return errors.New(cmp.Or(strings.TrimSpace(string(response.Error.Code)+" "+response.Error.Message), "the response failed"))
	case responses.ResponseStatusIncomplete:
		return fmt.Errorf("the answer is incomplete: %s", response.IncompleteDetails.Reason)
	case responses.ResponseStatusCancelled:
		return errors.New("the response was cancelled")
	default:
		return fmt.Errorf("the response is not finished: its status is %s", response.Status)
	}
}

// finalAnswer returns the text of the messages that are marked as the answer.
// Where none is, it is that of the last message that is not commentary.
func finalAnswer(response *responses.Response) (string, error) {
	var marked []string
	var last string
	for _, item := range response.Output {
		if item.Type != "message" {
			continue
		}
		message := item.AsMessage()
		var text strings.Builder
		for _, part := range message.Content {
			if part.Type == "refusal" {
				return "", fmt.Errorf("the model refused: %s", part.Refusal)
			}
			text.WriteString(part.Text)
		}
		if message.Phase == responses.ResponseOutputMessagePhaseFinalAnswer {
			marked = append(marked, text.String())
		} else if message.Phase != responses.ResponseOutputMessagePhaseCommentary {
			last = text.String()
		}
	}
	return cmp.Or(strings.Join(marked, "\n\n"), last), nil
}

func (t *Tool) offer(params *responses.ResponseNewParams) {
	function := responses.FunctionToolParam{Name: t.Name, Description: param.NewOpt(t.Description), Strict: param.NewOpt(false)}
	function.SetExtraFields(map[string]any{"parameters": jsontext.Value(t.Parameters)})
	params.Tools = []responses.ToolUnionParam{{OfFunction: &function}}
	params.ParallelToolCalls = param.NewOpt(true)
	params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
}

// answer runs the calls of one step side by side, and returns their results in order.
func (t *Tool) answer(ctx context.Context, calls []responses.ResponseFunctionToolCall) []responses.ResponseInputItemUnionParam {
	results := make([]responses.ResponseInputItemUnionParam, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		running.Go(func() {
			var output string
			switch {
			case call.Name != t.Name:
				output = fmt.Sprintf("There is no tool %q. Use %s.", call.Name, t.Name)
			case i >= CallsPerStep:
				output = fmt.Sprintf("Not run: make at most %d calls at a time.", CallsPerStep)
			default:
				output, _ = redact.Text(t.Call(ctx, call.Arguments))
			}
			result := responses.ResponseInputItemFunctionCallOutputParam{CallID: param.NewOpt(call.CallID)}
			result.Output.OfString = param.NewOpt(output)
			results[i].OfFunctionCallOutput = &result
		})
	}
	running.Wait()
	return results
}
