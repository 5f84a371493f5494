package setup

import (
	"os"
	"slices"
	"strings"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/guidance"
)

// The line that sends look-ups to explore is there only on request.
const (
	routingProduct = "explore"
	routingVar     = "USE_OMX_EXPLORE_CMD"
	routingLine    = "explore routing"
	routingAdvice  = "send look-ups (where is, who uses, how does) to `omx_explore` first; edit, test and build on the normal path."
)

func wantsRouting() bool {
	return slices.Contains([]string{"true", "1", "yes", "on"}, strings.ToLower(strings.TrimSpace(os.Getenv(routingVar))))
}

func (e *edit) setLine(doc *guidance.Document, name, advice string) {
	outcome := codexconfig.Added
	if doc.Has(name) {
		outcome = codexconfig.Updated
	}
	if !doc.Set(name, advice) {
		outcome = codexconfig.Unchanged
	}
	e.reportf("%-9s the line on %s", outcome, name)
}

func (e *edit) deleteLine(doc *guidance.Document, name string) {
	if doc.Delete(name) {
		e.reportf("%-9s the line on %s", codexconfig.Removed, name)
	}
}
