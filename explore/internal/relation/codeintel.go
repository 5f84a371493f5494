package relation

import (
	"context"
	"slices"
	"time"

	"omx/explore/internal/search"
	"omx/shared/files"
	"omx/shared/jsondoc"
	"omx/shared/proc"
)

const codeIntelTimeout = 10 * time.Second

// codeIntelReply is what `callers` and `impact` print.
type codeIntelReply struct {
	CallCount int              `json:"callCount"`
	Callers   []codeIntelPlace `json:"callers"`
	TestCount int              `json:"testCount"`
	Tests     []codeIntelPlace `json:"tests"`
	Commands  []string         `json:"commands"`
}

type codeIntelPlace struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// askCodeIntel returns the callers or tests that code intelligence knows, and nothing if it fails.
// It asks for parsers only: a language server takes seconds, and may run the project's build scripts.
func (r *Result) askCodeIntel(ctx context.Context, tree files.Tree, program string) (uses []search.Use) {
	ctx, cancel := context.WithTimeout(ctx, codeIntelTimeout)
	defer cancel()
	command := "callers"
	if r.Kind == Tests {
		command = "impact"
	}
	cmd := proc.GroupCommand(ctx, program, command, "--json", "--approximate", r.Symbol)
	cmd.Dir = tree.Root
	output, err := cmd.Output()
	var reply codeIntelReply
	if err != nil || jsondoc.Unmarshal(output, &reply) != nil {
		return nil
	}
	places, total := reply.Callers, reply.CallCount
	if r.Kind == Tests {
		places, total = reply.Tests, reply.TestCount
	}
	for _, p := range places {
		if _, inTree := slices.BinarySearch(tree.Files, p.File); !inTree {
			return nil // it reads the whole project, of which the tree is only a part
		}
		uses = append(uses, search.Use{Path: p.File, Line: p.Line})
	}
	if len(uses) > 0 {
		r.Total, r.Commands = total, reply.Commands
	}
	return uses
}
