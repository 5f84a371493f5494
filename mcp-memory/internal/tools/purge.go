package tools

import (
	"context"
	"io"
	"os"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/fault"
	"omx/shared/mcpserver"
)

type purgeInput struct {
	Secret string `json:"secret" required:"true" desc:"The text, an entry's id for all its text, or - to read the text from stdin"`
	DryRun bool   `json:"dryRun" desc:"Only list the files that have it"`
}

type purgeResult struct {
	Success bool     `json:"success"`
	Files   []string `json:"files"`
	Message string   `json:"message"`
}

func purgeTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Command: "project-memory purge", Effect: mcpserver.Destroys,
		Description: "Erase a secret for good from every file under .omx, the history included.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in purgeInput) (purgeResult, error) {
		if in.Secret == "-" {
			text, err := io.ReadAll(io.LimitReader(os.Stdin, entry.MaxSize))
			if err != nil {
				return purgeResult{}, err
			}
			in.Secret = string(text)
		}
		// A linked worktree may have a .omx of its own, beside the one that it shares.
		own, err := r.call.Project()
		if err != nil {
			return purgeResult{}, err
		}
		files, err := r.Purge(ctx, in.Secret, own, in.DryRun)
		switch {
		case err != nil:
			return purgeResult{}, err
		case len(files) == 0:
			return purgeResult{}, fault.New(fault.NotFound, "no file under .omx has that text; it must match exactly, letter case included")
		case in.DryRun:
			return purgeResult{true, files, "nothing was changed"}, nil
		}
		return purgeResult{true, files, "copies in git commits or in Codex's transcripts remain, so change the secret too"}, nil
	})
}
