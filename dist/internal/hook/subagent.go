package hook

import (
	"context"

	"omx/dist/internal/product"
	"omx/shared/userconfig"
)

const memoryProduct = "memory"

func subagentHook() Hook {
	return Hook{
		Name: "subagent-start", Event: "SubagentStart",
		Purpose: "gives the project's directives to a subagent that starts without them",
		serves:  func(p product.Product) bool { return p.Name == memoryProduct },
		isOn:    func(on userconfig.Automatic) bool { return on.Briefing },
		answer:  briefSubagent,
	}
}

func briefSubagent(ctx context.Context, e event) (r reply, _ error) {
	if tagInContext(e.Transcript) != "" {
		return r, nil // it has its parent's history, and the briefing with that
	}
	memory, err := product.Named(memoryProduct)
	if err != nil {
		return r, err
	}
	directives, err := briefOf(ctx, memory, e, "--directives")
	if err != nil {
		r.Warning = leftOut(e, err)
	} else if directives != "" {
		_, r.Output.Context = frameNotes(directives)
	}
	return r, nil
}
