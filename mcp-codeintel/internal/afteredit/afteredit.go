// Package afteredit tells the model of the errors that a patch introduced. It asks a
// language server about the files as they are and, with the patch taken back in memory,
// as they were. A background process keeps the servers warm for the session.
package afteredit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/codex"
	"omx/shared/codex/rollout"
	"omx/shared/outline"
	"omx/shared/page"
	"omx/shared/project"
	"omx/shared/redact"
)

const (
	maxReport  = 600 // bytes
	maxMessage = 200
	// maxAttempts bounds how often a check starts again because another patch has landed meanwhile.
	maxAttempts = 3
	// maxEdits is how many of a patch's files a language server is asked about. Parsers read the others.
	maxEdits = 40
)

// reporter answers the events of one session, one at a time.
type reporter struct {
	pool lsp.Pool
	// told holds, for each problem that the model knows of, the patches that it was put down to.
	told map[string][]string
}

// turn is what an event says about where it happened.
type turn struct {
	codex.HookEvent
	config  lsp.Config
	sandbox codex.Sandbox
	// hasSandbox is set if the rollout describes the turn's sandbox. Without that no program is started.
	hasSandbox bool
}

func turnOf(event codex.HookEvent) (t turn, err error) {
	t.HookEvent = event
	t.Dir, err = project.RealPath(event.Dir)
	if err != nil {
		return turn{}, err
	}
	if settings, ok := rollout.LatestSettings(event.Transcript); ok {
		sandbox, err := settings.Sandbox()
		if err == nil && sandbox.IsDescribed() {
			t.sandbox, t.hasSandbox = sandbox, true
		}
	}
	t.config, err = lsp.LoadConfig()
	return t, err
}

func (t turn) isCode(path string) bool {
	return outline.Language(source.TypedName(path)) != "" || len(t.config.For(path)) > 0
}

// patches returns the event's patch, and those that have landed since.
func (t turn) patches() []rollout.Patch {
	if recorded := rollout.PatchesSince(t.Transcript, t.ToolUseID); len(recorded) > 0 {
		return recorded
	}
	return []rollout.Patch{{ID: t.ToolUseID, Files: parsePatch(t.Input.Command, t.Dir)}}
}

func (t turn) workspace() (*workspace.Workspace, error) {
	found, err := project.Find(t.Dir)
	wrapper, _ := t.sandbox.Wrap("", nil) // only its identity matters here
	return &workspace.Workspace{Dir: t.Dir, Project: found, Sandbox: t.sandbox, SandboxID: strings.Join(wrapper, " "), ByCodex: true}, err
}

// report returns the text for the model, or "".
func (r *reporter) report(ctx context.Context, t turn) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, t.config.Timeout)
	defer cancel()
	for range maxAttempts {
		w, err := t.workspace()
		if err != nil {
			return "", err
		}
		patches := t.patches()
		edits, isKnown := editsOf(ctx, w, patches, t.isCode)
		var problems []problem
		if isKnown {
			problems = r.problemsOf(ctx, t, w, edits)
		}
		if len(t.patches()) == len(patches) {
			return render(w, r.untold(problems, patches)), nil
		}
	}
	return "", nil // the later patches get their own checks
}

func (r *reporter) problemsOf(ctx context.Context, t turn, w *workspace.Workspace, edits []edit) (all []problem) {
	for len(edits) > 0 {
		specs := t.config.For(edits[0].path())
		var found []problem
		group, isAnswered := edits[:1], false
		if t.hasSandbox && len(specs) > 0 && !specs[0].LeavesTypesToChecker {
			err := r.pool.With(ctx, w, t.config, edits[0].path(), func(server *lsp.Server) (err error) {
				group = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e != edits[0] && !covers(server, e) })
				group = group[:min(len(group), maxEdits)]
				found, err = comparison{w, server, group}.run(ctx)
				return err
			})
			isAnswered = err == nil
		}
		if !isAnswered {
			found = nil
			for _, e := range group {
				found = append(found, byParser(e)...)
			}
		}
		all = append(all, found...)
		edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return slices.Contains(group, e) })
	}
	return all
}

// untold leaves out what an earlier report has put down to one of the same patches.
// An error that was fixed, and that another patch brings back, is told again.
func (r *reporter) untold(problems []problem, patches []rollout.Patch) (fresh []problem) {
	if r.told == nil {
		r.told = map[string][]string{}
	}
	ids := make([]string, len(patches))
	for i, patch := range patches {
		ids[i] = patch.ID
	}
	for _, p := range problems {
		isShared := func(id string) bool { return id != "" && slices.Contains(ids, id) }
		if !slices.ContainsFunc(r.told[p.kind()+p.source], isShared) {
			fresh = append(fresh, p)
		}
	}
	for _, p := range fresh {
		r.told[p.kind()+p.source] = ids
	}
	return slices.Compact(fresh)
}

func render(w *workspace.Workspace, problems []problem) string {
	if len(problems) == 0 {
		return ""
	}
	text := fmt.Sprintf("Your patch introduced %s:", page.Count(len(problems), "error"))
	const roomForRest = 120
	for i, p := range problems {
		message, _ := redact.Text(p.message)
		line := fmt.Sprintf("\n%s:%d: %s", page.Line(w.Show(p.path), maxMessage), p.line, page.Line(message, maxMessage))
		room := maxReport - len(text)
		if i < len(problems)-1 {
			room -= roomForRest
		}
		if len(line) > room {
			return text + page.Clip(describeRest(w, problems[i:]), maxReport-len(text))
		}
		text += line
	}
	return text
}

// describeRest names the places of the problems for which there is no room, as far as it can.
func describeRest(w *workspace.Workspace, rest []problem) string {
	const maxPlaces = 90 // bytes
	text := fmt.Sprintf("\nand %d more:", len(rest))
	for i, p := range rest {
		place := fmt.Sprintf(" %s:%d", w.Show(p.path), p.line)
		if i > 0 && p.path == rest[i-1].path {
			place = fmt.Sprintf(",%d", p.line)
		}
		if len(text)+len(place) > maxPlaces {
			return text + " …"
		}
		text += place
	}
	return text
}
