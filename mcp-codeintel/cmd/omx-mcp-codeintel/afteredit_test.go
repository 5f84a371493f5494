//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

// session plays Codex's part: it patches files, keeps the rollout, and sends the hook's events.
type session struct {
	t       testing.TB
	env     *testenv.Env
	rollout string
	patches []string // as the model would write them
}

const noSandbox = `{"type":"disabled"}`

// newSession takes the turn's permission profile, or "" for a turn that describes none.
func newSession(t testing.TB, env *testenv.Env, profile string) *session {
	s := &session{t: t, env: env, rollout: filepath.Join(env.CodexHome, "rollout.jsonl")}
	state := filepath.Join(env.Home, "state")
	env.Vars = append(env.Vars, "XDG_STATE_HOME="+state)
	t.Cleanup(func() { _ = os.RemoveAll(state) }) // which ends the background process
	if profile != "" {
		profile = `,"permission_profile":` + profile
	}
	env.Write(s.rollout, fmt.Sprintf(`{"type":"turn_context","payload":{"cwd":%q%s}}`+"\n", env.Project, profile))
	return s
}

func quote(text string) []byte {
	encoded, _ := jsondoc.Marshal(text) // strings always encode
	return encoded
}

// patch replaces text in a file, adds the file if old is "", or deletes it if both are. It returns the patch's number.
func (s *session) patch(file, old, replacement string) int {
	var change, text string
	switch {
	case old == "" && replacement == "":
		change, text = fmt.Sprintf(`"type":"delete","content":%s`, quote(s.env.Read(file))), "*** Delete File: "+file
		_ = os.Remove(s.env.Path(file))
	case old == "":
		change, text = fmt.Sprintf(`"type":"add","content":%s`, quote(replacement)), "*** Add File: "+file
		s.env.Write(file, replacement)
	default:
		before := s.env.Read(file)
		replaceIn(s.env, file, old, replacement)
		diff := strings.SplitN(udiff.Unified("a", "b", before, s.env.Read(file)), "\n", 3)[2]
		change, text = fmt.Sprintf(`"type":"update","unified_diff":%s`, quote(diff)), "*** Update File: "+file+"\n"+diff
	}
	s.patches = append(s.patches, "*** Begin Patch\n"+text+"\n*** End Patch")
	s.env.Write(s.rollout, s.env.Read(s.rollout)+fmt.Sprintf(`{"type":"event_msg","payload":{"type":"item_completed",`+
		`"item":{"type":"FileChange","id":"call%d","status":"completed","changes":{%q:{%s}}}}}`+"\n", len(s.patches), s.env.Path(file), change))
	return len(s.patches)
}

func (s *session) report(patch int) string {
	cmd := s.env.Command(binary, "after-edit")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","transcript_path":%q,"cwd":%q,"tool_name":"apply_patch","tool_use_id":"call%d","tool_input":{"command":%s}}`,
		s.rollout, s.env.Project, patch, quote(s.patches[patch-1])))
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v: %s", err, output)
	}
	return strings.TrimSuffix(string(output), "\n")
}

func (s *session) wantSilence(patch int, why string) {
	s.t.Helper()
	if got := s.report(patch); got != "" {
		s.t.Errorf("%s, but the model is told: %s", why, got)
	}
}

func TestOnlyTheErrorsOfAPatchAreReportedAndOnlyOnce(t *testing.T) {
	for _, sample := range samples()[:3] {
		t.Run(sample.backend, func(t *testing.T) {
			t.Parallel()
			// gopls refuses to check this user of Price, which must not silence the others.
			sample.files["_old/a.go"] = "package old\n\nimport \"demo/shop\"\n\nvar _ = shop.Price\n"
			sample.files["_old/go.mod"] = "module old\n\nrequire absent.test/a v1.0.0\n"
			s := newSession(t, newEnv(t, sample.files, sample.programs...), noSandbox)
			s.wantSilence(s.patch(sample.user, "Price(2)", "Price(3)"), "the patch is sound")

			// The error is in a file that the patch did not touch.
			testenv.Want(t, s.report(s.patch(sample.library, sample.good, sample.bad)), "introduced 1 error:\n"+sample.user+":")
			s.wantSilence(s.patch(sample.user, "\n\n", "\n\n\n"), "the error is old, and has only moved")
			s.wantSilence(s.patch(sample.library, sample.bad, sample.good), "the patch is a fix")

			// Two patches land before either hook runs.
			first, second := s.patch(sample.user, "Price(3)", "Price(missing)"), s.patch(sample.library, "return 1", "return 2")
			s.wantSilence(second, "the error is the other patch's")
			testenv.Want(t, s.report(first), "introduced 1 error:", "missing")
			s.wantSilence(first, "it has been told")
			first, second = s.patch(sample.user, "Price(missing)", "Price(other)"), s.patch(sample.user, "Price(other)", "Price(3)")
			s.wantSilence(first, "the next patch has fixed it")
			s.wantSilence(second, "the patch is a fix")

			testenv.Want(t, s.report(s.patch(sample.added[0], "", strings.Replace(sample.added[1], "(3)", "()", 1))), "introduced 1 error:\n"+sample.added[0])
			testenv.Want(t, s.report(s.patch(sample.library, "", "")), sample.user+":")
		})
	}
}

func TestAReportIsShortAndCountsTheRest(t *testing.T) {
	t.Parallel()
	s := newSession(t, newEnv(t, map[string]string{"a.ts": "export {};\n"}, "tsc", "node"), noSandbox)
	var code strings.Builder
	for i := range 60 {
		fmt.Fprintf(&code, "이름이_없는_함수_%c();\n", '가'+rune(i))
	}
	got := s.report(s.patch("a.ts", "export", code.String()+"export"))
	testenv.Want(t, got, "introduced 60 errors:\na.ts:1: Cannot find name", " more: a.ts:")
	if len(got) > 600 {
		t.Errorf("%d bytes: %s", len(got), got)
	}
}

func TestWithoutAKnownSandboxOnlyParsersAnswer(t *testing.T) {
	t.Parallel()
	for _, profile := range []string{"", "null", `{"type":"novel"}`} {
		env := newEnv(t, map[string]string{"a.go": "package a\n\nfunc A() int {\n\treturn 1\n}\n"})
		env.Write(filepath.Join(env.Bin, "gopls"), "#!/bin/sh\n: > "+env.Path("started")+"\n")
		s := newSession(t, env, profile)
		s.wantSilence(s.patch("a.go", "return 1", "return b"), "a parser knows no types")
		testenv.Want(t, s.report(s.patch("a.go", "return b", "return (b")), "introduced 1 error:\na.go:4:")
		s.wantSilence(s.patch("a.go", "func A", "func B"), "the file was broken already")
		if _, err := os.Stat(env.Path("started")); err == nil {
			t.Errorf("the language server ran with the profile %q", profile)
		}
	}
}

func TestAfterAnEditTheServerRunsInTheTurnsSandbox(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{"a.ts": "export {};\n"}, "codex", "node")
	env.Write("node_modules/.bin/tsc", "#!/bin/sh\necho ran > inside\necho ran > ../outside\nexit 1\n")
	s := newSession(t, env, fmt.Sprintf(`{"type":"managed","network":"restricted","file_system":{"type":"restricted","entries":[`+
		`{"path":{"type":"special","value":{"kind":"root"}},"access":"read"},{"path":{"type":"path","path":%q},"access":"write"}]}}`, env.Project))
	s.wantSilence(s.patch("a.ts", "{}", "const a = 1"), "the patch is sound")
	if _, err := os.Stat(env.Path("../outside")); err == nil || env.Read("inside") != "ran\n" {
		t.Error("the project's tsc did not run, or not in the sandbox")
	}
}

// BenchmarkWarmAfterEdit has a target of 1 s for a patch that breaks another file.
func BenchmarkWarmAfterEdit(b *testing.B) {
	for _, sample := range samples()[:3] {
		b.Run(sample.backend, func(b *testing.B) {
			s := newSession(b, newEnv(b, sample.files, sample.programs...), noSandbox)
			s.report(s.patch(sample.user, "Price(2)", "Price(3)"))
			for b.Loop() {
				testenv.Want(b, s.report(s.patch(sample.library, sample.good, sample.bad)), "introduced 1 error")
				b.StopTimer()
				s.wantSilence(s.patch(sample.library, sample.bad, sample.good), "the patch is a fix")
				b.StartTimer()
			}
		})
	}
}
