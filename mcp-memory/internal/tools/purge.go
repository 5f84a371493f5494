package tools

import (
	"context"
	"fmt"
	"io"
	"os"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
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
		Description: "Erase a secret for good from the memory, its history and the logs, and name what still has it.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in purgeInput) (purgeResult, error) {
		if in.Secret == "-" {
			text, err := io.ReadAll(io.LimitReader(os.Stdin, entry.MaxSize))
			if err != nil {
				return purgeResult{}, err
			}
			in.Secret = string(text)
		}
		files, err := r.Purge(ctx, in.Secret, in.DryRun)
		switch {
		case err != nil && len(files) > 0 && !in.DryRun:
			return purgeResult{}, fmt.Errorf("the secret was erased from %s, but not everywhere: %w", page.Count(len(files), "file"), err)
		case err != nil:
			return purgeResult{}, err
		case len(files) == 0:
			return purgeResult{}, fault.New(fault.NotFound, "no file that omx has stored has that text; it must match exactly, letter case included")
		case in.DryRun:
			return purgeResult{true, files, "nothing was changed"}, nil
		}
		return purgeResult{true, files, "copies in git commits, in Codex's transcripts and in reports made from those remain, so change the secret too"}, nil
	})
}
