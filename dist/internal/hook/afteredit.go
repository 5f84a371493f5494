package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"omx/dist/internal/locate"
	"omx/dist/internal/product"
	"omx/shared/userconfig"
)

const codeIntelProduct = "code-intel"

func afterEditHook() Hook {
	return Hook{
		Name: "post-tool-use", Event: "PostToolUse", Matcher: "apply_patch",
		Purpose: "tells the model of the errors that a patch introduced",
		Async:   true,
		Timeout: 5 * time.Minute, // a language server may need minutes for its first look at a large project
		serves:  func(p product.Product) bool { return p.Name == codeIntelProduct },
		isOn:    func(on userconfig.Automatic) bool { return on.EditErrors },
		answer:  afterEdit,
	}
}

// afterEdit hands the event to code intelligence, and passes on what that prints.
func afterEdit(ctx context.Context, e event) (r reply, err error) {
	if e.Tool != "apply_patch" || e.IsRemote {
		return r, nil
	}
	codeIntel, _ := product.Named(codeIntelProduct)
	path, err := locate.Built(codeIntel)
	if errors.Is(err, locate.ErrNotInstalled) {
		return r, nil
	}
	if err != nil {
		return r, err
	}
	sent, err := json.Marshal(e.HookEvent)
	if err != nil {
		return r, err
	}
	cmd := exec.CommandContext(ctx, path, "after-edit")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(sent), os.Stderr
	report, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("checking the patch: %w", err)
	}
	r.Output.Context = strings.TrimSpace(strings.ToValidUTF8(string(report), ""))
	return r, nil
}
