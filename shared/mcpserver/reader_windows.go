package mcpserver

import (
	"context"
	"io"
)

// whileRead never ends here: only a write shows that a pipe's reader is gone.
func whileRead(io.Writer) context.Context { return context.Background() }
