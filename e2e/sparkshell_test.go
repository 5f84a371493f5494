package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omx/shared/codex"
	"omx/shared/codextest"
	"omx/shared/sparkshell"
	"omx/shared/testenv"
)

func TestOutputIsStoredOutsideTheProjectInTheSandbox(t *testing.T) {
	t.Parallel()
	model := codextest.NewModel(t,
		codextest.Direct.Shell("git init -q lib && cd lib && omx sparkshell -- seq -f 'row %g' 5000 | tee ../digest"),
		codextest.Direct.Shell(`cd / && $(grep -o 'omx sparkshell --show .*' "$OLDPWD/digest") --lines 4321`),
	)
	env := installed(t, model, "--only", "sparkshell")
	codextest.Run(t, env, codextest.Direct)

	outputs := model.Outputs()
	testenv.Want(t, outputs[1], "row 4321\n")
	id := sparkshell.LogID(outputs[0])
	testenv.Want(t, env.Run("omx", "sparkshell", "--show", id, "--lines", "7"), "row 7\n")
	// The sandbox cannot write the cache in the home folder.
	if log := env.Run("find", env.Home, "-name", id+".log"); !strings.HasPrefix(log, filepath.Join(env.Home, "tmp")) {
		t.Errorf("the log is at %q", log)
	}
}

func TestDigestOffersNoIDInAReadOnlySandbox(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	codextest.Install(env, codextest.NewModel(t))
	readOnly := codex.OverrideFlags(`sandbox_mode="read-only"`)
	digest := env.Run("codex", slices.Concat([]string{"sandbox"}, readOnly, []string{"--", "omx-sparkshell", "seq", "50000"})...)
	if !strings.Contains(digest, "full output, 50000 lines: not kept") || strings.Contains(digest, "--show") {
		t.Errorf("got:\n%s", digest)
	}
}
