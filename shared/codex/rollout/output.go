package rollout

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// ShownBytes is how much of a tool's output Codex lets through to the model by default.
const ShownBytes = 40_000

const (
	maxHeader = 16 << 10 // some versions repeat the whole command in it
	maxStatus = 200      // of what a script prints about a command, besides its output
)

// Output is what the model was given for a call.
type Output struct {
	CallID string
	Bytes  int     // of all its text
	Cell   string  // set if the call's script is still running
	Failed bool    // the script threw, or the tool gave a message of refusal and no result
	Chunks []Chunk // one for a direct call; for a script, one for each result that it printed
}

// Chunk is a command's output since the last poll, or another tool's result.
type Chunk struct {
	Text     string // without Codex's header
	Process  string // set if the command is still running
	Exited   bool   // false also where a script did not print the exit code
	ExitCode int
	Action   *Action // whose it is; only a Tracker sets this, and only where it can tell
}

func (c Chunk) hasStatus() bool { return c.Exited || c.Process != "" }

// Output decodes a KindOutput record.
func (r *Record) Output() (output Output, ok bool) {
	payload, ok := r.payload(KindOutput)
	if !ok {
		return output, false
	}
	var parts []string
	for key, value := range payload.ForEach {
		switch key.Str {
		case "call_id":
			output.CallID = value.Str
		case "output":
			parts = partsOf(value)
		}
	}
	for _, part := range parts {
		output.Bytes += len(part)
	}
	if len(parts) > 0 && strings.HasPrefix(parts[0], "Script ") {
		output.readScript(parts)
		return output, true
	}
	chunk := chunkOf(strings.Join(parts, "\n"))
	output.Chunks, output.Failed = []Chunk{chunk}, !chunk.hasStatus() && isRefusal(chunk.Text)
	return output, true
}

// isRefusal recognises the messages that Codex gives in place of a tool's result.
func isRefusal(text string) bool {
	first, _, _ := strings.Cut(text[:min(len(text), maxStatus)], "\n")
	subject, _, _ := strings.Cut(first, ":")
	for _, word := range []string{" failed", " rejected", "failed to ", "unsupported call", "aborted", "blocked by"} {
		if strings.Contains(subject, word) {
			return true
		}
	}
	return false
}

// chunkOf reads a direct call's result, which is either JSON or has header lines.
func chunkOf(result string) Chunk {
	if strings.HasPrefix(result, `{"output":`) {
		code := gjson.Get(result, "metadata.exit_code")
		return Chunk{Text: gjson.Get(result, "output").Str, Exited: code.Exists(), ExitCode: int(code.Int())}
	}
	const separator = "\nOutput:\n"
	end := strings.Index(result[:min(len(result), maxHeader)], separator)
	if end < 0 {
		return Chunk{Text: result}
	}
	chunk := Chunk{Text: result[end+len(separator):]}
	for line := range strings.Lines(result[:end]) {
		line = strings.TrimSpace(line)
		space := strings.LastIndexByte(line, ' ') + 1
		switch label, value := line[:space], line[space:]; label {
		case "Exit code: ", "Process exited with code ":
			chunk.Exited = true
			chunk.ExitCode, _ = strconv.Atoi(value)
		case "Process running with session ID ":
			chunk.Process = value
		}
	}
	return chunk
}

// readScript reads what a script printed. That is up to the model, which mostly
// prints a command's whole result, or its output and then a short line of status.
func (o *Output) readScript(parts []string) {
	header, printed, _ := strings.Cut(parts[0], "Output:\n")
	state, _, _ := strings.Cut(header, "\n")
	if cell, running := strings.CutPrefix(state, "Script running with cell ID "); running {
		o.Cell = cell
	}
	o.Failed = state == "Script failed"
	parts = parts[1:]
	if printed != "" {
		parts = append([]string{printed}, parts...)
	}
	awaitsText := false
	for _, part := range parts {
		chunk, hasText := printedChunk(part)
		last := len(o.Chunks) - 1
		switch {
		case awaitsText && !chunk.hasStatus():
			o.Chunks[last].Text, awaitsText = chunk.Text, false
		case !hasText && last >= 0 && !o.Chunks[last].hasStatus():
			chunk.Text = o.Chunks[last].Text
			o.Chunks[last] = chunk
		case hasText || chunk.hasStatus():
			o.Chunks, awaitsText = append(o.Chunks, chunk), !hasText
		}
	}
}

func printedChunk(part string) (chunk Chunk, hasText bool) {
	if strings.HasPrefix(part, `{"`) {
		return printedObject(part)
	}
	if len(part) > maxStatus {
		return Chunk{Text: part}, true
	}
	label, value, _ := strings.Cut(strings.ToLower(strings.TrimSpace(part)), "=")
	number, err := strconv.Atoi(value)
	switch label {
	case "session_id", "session":
		if err == nil {
			chunk.Process = value
		}
	case "exit_code", "exit":
		chunk.Exited, chunk.ExitCode = err == nil, number
	default:
		return Chunk{Text: part}, true
	}
	return chunk, false
}

func printedObject(part string) (chunk Chunk, hasText bool) {
	for key, value := range gjson.Parse(part).ForEach {
		switch {
		case key.Str == "output":
			chunk.Text, hasText = value.Str, true
		case key.Str == "session_id" && value.Type == gjson.Number:
			chunk.Process = value.Raw
		case key.Str == "exit_code" && value.Type == gjson.Number:
			chunk.Exited, chunk.ExitCode = true, int(value.Int())
		}
	}
	if !chunk.hasStatus() {
		return Chunk{Text: part}, true
	}
	return chunk, hasText
}
