package terminal

import (
	"context"
	"strings"
)

// noticeMS is how long a notice stays in the status line, unless a key is pressed.
const noticeMS = "15000"

// Announce shows one line of text to everyone who is attached to the server.
func (s Server) Announce(ctx context.Context, text string) error {
	clients, err := s.Run(ctx, "list-clients", "-F", "#{client_name}")
	// tmux would expand formats and times in it, and a format can run a command.
	text = strings.NewReplacer("#", "", "%", "%%").Replace(text)
	for client := range strings.Lines(clients) {
		client = strings.TrimSuffix(client, "\n")
		// The client may have left since.
		_, _ = s.Run(ctx, "display-message", "-d", noticeMS, "-c", client, "--", text)
	}
	return err
}
