package codex

// ExecEvent is a line that `codex exec --json` prints. Each type fills only some fields.
type ExecEvent struct {
	Type    string `json:"type"`
	Thread  string `json:"thread_id"` // thread.started
	Message string `json:"message"`   // error
	Item    struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
	Error struct { // turn.failed
		Message string `json:"message"`
	} `json:"error"`
	Usage struct { // turn.completed; it counts the whole thread
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}
