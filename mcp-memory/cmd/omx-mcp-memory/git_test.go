package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/jsondoc"
	"omx/shared/mcptest"
	"omx/shared/testenv"
)

// inShell runs a script that has to succeed, in which m is the memory's command line and
// save commits everything. It starts in the project, beside which it may make other checkouts.
func inShell(env *testenv.Env, script string) string {
	return env.Run("sh", "-ec", `m() { omx-mcp-memory memory "$@"; }; save() { git add -A; git commit -qm saved --allow-empty; }`+"\n"+script)
}

// withCommittedMemory returns a project in which both documents are tracked.
func withCommittedMemory(t *testing.T) *testenv.Env {
	t.Parallel()
	env := testenv.New(t, binDir)
	inShell(env, `git checkout -qb main; m write '{"build":"make","owners":{"api":"ann","web":"bo"}}'
		m add-note base first-note; m write-working first-step; save`)
	return env
}

func TestTeammatesAdditionsMergeCleanly(t *testing.T) {
	for _, pull := range []string{"--no-rebase", "--rebase"} {
		t.Run(pull, func(t *testing.T) {
			env := withCommittedMemory(t)
			inShell(env, `git clone -q . ../b
				m add-note test ann-1; m add-note test ann-2; m add-directive ann-rule; m write-working ann-step; save
				cd ../b; m add-note test bo-1; m write-working bo-step; m write-manual bo-manual; save
				git pull -q `+pull)
			if _, err := jsondoc.Parse([]byte(env.Read("../b/" + memoryPath))); err != nil {
				t.Error(err)
			}
			testenv.Want(t, inShell(env, `cd ../b; omx-mcp-memory brief`), "ann-1", "ann-2", "ann-rule", "bo-1", "!conflict", "!vanished")
			testenv.Want(t, inShell(env, `cd ../b; m read-notepad --section working`), "first-step", "ann-step", "bo-step", "!bo-manual")
		})
	}
}

func TestBranchesOfOneCloneMergeCleanly(t *testing.T) {
	env := withCommittedMemory(t)
	inShell(env, `m add-note base second-note; save
		for branch in a b; do git checkout -qb $branch main; m add-note test on-$branch; save; done
		git checkout -q main; m add-note test on-main; save; git merge -q a; git merge -q b`)
	testenv.Want(t, inShell(env, `m read`), "on-a", "on-b", "on-main", "!conflict")
	testenv.Want(t, inShell(env, `m read --section notes | sed 's/.*on-main//'`), "!content") // one person's run stays in order
}

func TestAConflictIsReadAndResolvedByEntry(t *testing.T) {
	for _, style := range []string{"merge", "diff3"} {
		t.Run(style, func(t *testing.T) {
			env := withCommittedMemory(t)
			inShell(env, `git config merge.conflictStyle `+style+`; git checkout -qb theirs
				m write --merge '{"build":"just","owners":{"web":"cy"}}'; m add-directive their-rule; save
				git checkout -q main
				m write --merge '{"build":"bazel","owners":{"api":"di"}}'; m add-directive our-rule; save
				! git merge theirs`)
			testenv.Want(t, inShell(env, `omx-mcp-memory brief`), "our-rule", "their-rule", "bazel", "just", "project-memory resolve", "!Not read")
			testenv.Want(t, inShell(env, `m search rule; m read --section directives`), `"total":2,"conflict":`, `{"_conflict":`)
			testenv.Want(t, inShell(env, `! omx-mcp-memory glance; ! m add-note a b`), "merge conflict", "project-memory resolve")

			conflicted := env.Read(memoryPath)
			testenv.Want(t, inShell(env, `! m resolve`), `"questions":[{"key":"build","ours":"\"bazel\"","theirs":"\"just\""}]`)
			if env.Read(memoryPath) != conflicted {
				t.Error("the file changed while a question was open")
			}
			testenv.Want(t, inShell(env, `m resolve --theirs build; m read`),
				`"build":"just","owners":{"api":"di","web":"cy"}`, "our-rule", "their-rule", "first-note", "!_conflict")
			testenv.Want(t, inShell(env, `save; m search --history bazel; omx-mcp-memory brief`), `"archived":true`, "!vanished")
		})
	}
}

func TestMarkersThatWereCommittedAreResolvedToo(t *testing.T) {
	env := withCommittedMemory(t)
	inShell(env, `git checkout -qb theirs; m add-directive their-rule; save
		git checkout -q main; m add-directive our-rule; save; git merge theirs || save`)
	testenv.Want(t, inShell(env, `m resolve; m read`), `"resolved":["`, "our-rule", "their-rule", "first-note", "!_conflict")
}

func TestANotepadConflictKeepsRemovalsAndAsksAboutThePriority(t *testing.T) {
	env := withCommittedMemory(t)
	inShell(env, `m write-priority old; save; git checkout -qb theirs
		m write-priority their-aim; m prune --days-old 0; m write-working their-step; save
		git checkout -q main; m write-priority our-aim; m write-working our-step; save
		rm .omx/.gitattributes; ! git merge theirs; printf '\n## MANUAL\ntyped-since\n' >>.omx/notepad.md`)
	testenv.Want(t, inShell(env, `m read-notepad`), "our-aim", "their-aim", "our-step", "their-step", `"conflict":`)
	testenv.Want(t, inShell(env, `! m resolve`), `"key":"priority"`)
	inShell(env, `m resolve --ours priority`)
	testenv.Want(t, env.Read(notepadPath), "our-aim", "our-step", "their-step", "typed-since", "!their-aim", "!first-step", "!<<<")
}

func TestWhatGitDropsIsReportedAndRestored(t *testing.T) {
	for _, drop := range []string{
		"git reset -q --hard", "git stash -q", "git checkout -q -- .",
		"git rm -rq --cached .omx; git clean -fdq", "git rm -rq --cached .omx; git clean -fdxq",
		"git reset -q --hard; git clean -fdxq",
	} {
		t.Run(drop, func(t *testing.T) {
			env := withCommittedMemory(t)
			inShell(env, `m add-directive new-rule; m write-manual new-manual; `+drop)
			testenv.Want(t, inShell(env, `omx-mcp-memory glance; m search --history rule`), "2 entries that were never committed", `"total":1`)
			// A later write does not make it forget.
			testenv.Want(t, inShell(env, `m add-note a later; omx-mcp-memory brief`), "2 entries that were never committed", "project-memory restore")
			testenv.Want(t, inShell(env, `m restore; omx-mcp-memory brief`), `"restored":2`, "- new-rule", "] new-manual", "later", "!vanished")
		})
	}
}

func TestWhatWasNotLostIsNotReported(t *testing.T) {
	for name, script := range map[string]string{
		"one line deleted by hand":     `m write-manual kept; sed -i.old /new-manual/d .omx/notepad.md`,
		"the only new line, by hand":   `sed -i.old /new-manual/d .omx/notepad.md`,
		"deleted by hand, then commit": `sed -i.old /new-manual/d .omx/notepad.md; save`,
		"deleted, seen, then a reset":  `sed -i.old /new-manual/d .omx/notepad.md; m briefing; git reset -q --hard`,
		"forgotten, then a reset":      `m forget "$(m search new-manual | cut -d'"' -f6)"; git reset -q --hard`,
		"on another branch":            `git checkout -qb other; save; git checkout -q main`,
		"committed, then deleted":      `save; git rm -q .omx/notepad.md; save`,
		"a stash that was popped":      `git stash -q; m briefing; git stash pop -q`,
		"discarded":                    `git reset -q --hard; m restore --discard`,
		"another repository's backup":  `rm -rf .git .omx; git init -q; save`,
	} {
		t.Run(name, func(t *testing.T) {
			env := withCommittedMemory(t)
			inShell(env, `m write-manual new-manual; `+script)
			testenv.Want(t, inShell(env, `omx-mcp-memory brief; ! m restore`), "!never committed", "no entry has vanished")
		})
	}
}

func TestEntriesOlderThanTheHistoryAreCoveredToo(t *testing.T) {
	t.Parallel()
	env := withUpstreamFiles(t)
	inShell(env, `m add-note a b; git clean -fdxq; m restore`)
	testenv.Want(t, inShell(env, `m briefing`), "Never edit applied migrations", "htmx", "Friday release", "ticket number", "!vanished")
}

func TestATrackedNoteTravelsWithItsBranch(t *testing.T) {
	env := withCommittedMemory(t)
	status := inShell(env, `git worktree add -q ../wt -b feature
		(cd ../wt; m add-note a committed-there; save; m add-note a left-there; m write-priority aim) >/dev/null
		git status --short`)
	if status != "" {
		t.Errorf("the main checkout is dirty: %s", status)
	}
	testenv.Want(t, inShell(env, `omx-mcp-memory brief`), "!-there")
	testenv.Want(t, inShell(env, `git worktree remove --force ../wt; omx-mcp-memory brief`), "1 entry that was never committed", "left-there")
	testenv.Want(t, inShell(env, `git merge -q feature; m restore; m read`), `"restored":1`, "committed-there", "left-there")
}

func TestANewWorktreeAtTheSamePathReportsWhatTheOldOneLeft(t *testing.T) {
	env := withCommittedMemory(t)
	inShell(env, `git worktree add -q --detach ../wt; (cd ../wt; m add-note a left-there)
		git worktree remove --force ../wt; git worktree add -q --detach ../wt; git -C ../wt commit -qm next --allow-empty`)
	testenv.Want(t, inShell(env, `cd ../wt; m restore`), `"restored":1`)
}

func TestABranchFromBeforeTheMemoryLeavesMainClean(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	inShell(env, `save; git worktree add -q ../wt -b old; m add-note a on-main; save`)
	testenv.Want(t, inShell(env, `cd ../wt; m add-note a on-old; m read`), "on-main", "on-old")
	testenv.Want(t, inShell(env, `git status --short; m read`), "!on-old", "!.omx")
}

func TestWorktreesShareUntrackedMemoryButNotThePriority(t *testing.T) {
	for name, layout := range map[string]string{
		"beside a checkout":    `git worktree add -q ../a; git worktree add -q ../b`,
		"of a bare repository": `git clone -q --bare . ../bare.git; cd ../bare.git; git worktree add -q ../a; git worktree add -q ../b`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := testenv.New(t, binDir)
			inShell(env, `save; `+layout+`
				cd ../a; m add-note build from-a; m write-manual manual-a; m write-priority aim-a
				cd ../b; m write-priority aim-b`)
			testenv.Want(t, inShell(env, `cd ../a; omx-mcp-memory brief`), "aim-a", "!aim-b")
			inShell(env, `cd ../b; mkdir .omx; echo zzqq9012 >.omx/log; m purge zzqq9012`)
			// Git refuses to remove a worktree that has new files.
			testenv.Want(t, inShell(env, `cd ../b; git worktree remove ../a; omx-mcp-memory brief`), "from-a", "manual-a", "aim-b", "!aim-a", "!vanished")
			testenv.Want(t, inShell(env, `cd ../b; m write-priority ''; m read-notepad`), "manual-a", "!aim-")

			confined := env.Command("omx-mcp-memory")
			confined.Dir = filepath.Join(env.Home, "b")
			confined.Env = append(confined.Env, "OMX_MCP_WORKDIR_ROOTS="+confined.Dir)
			testenv.Want(t, mcptest.Start(t, confined).Fail("notepad_read", `{}`), "not_allowed")
		})
	}
}

func TestABareRepositorysWorktreeKeepsWhatItHadStored(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	inShell(env, `save; git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../a`)
	testenv.Must(t, os.CopyFS(env.Path("../a/.omx"), os.DirFS("testdata/v1/omx")))
	testenv.Want(t, inShell(env, `cd ../a; m read; m history`), "just test", "Friday release")
}

func TestGitAndNpmSeeOnlyWhatTheyShould(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	for _, name := range []string{
		"state/ralph-state.json", "state/session.json", "state/sessions/s1/ralph-state.json", "state/events.jsonl",
		"metrics.json", "plans/a.md", "setup-scope.json", "notepad.md.tmp.1", "project-memory.json.lock",
	} {
		env.Write(".omx/"+name, "{}")
	}
	shown := inShell(env, `(m add-note a b; m write-manual c) >/dev/null; git ls-files -o --exclude-standard`)
	if want := ".omx/notepad.md\n.omx/project-memory.json\n.omx/state/ralph-state.json\n"; shown != want {
		t.Errorf("git shows\n%swant\n%s", shown, want)
	}
	env.Write(".gitignore", ".omx/*\n!.omx/project-memory.json\n")
	testenv.Want(t, inShell(env, `git ls-files -o --exclude-standard`), "project-memory.json", "!notepad", "!state")

	env.Link("npm", "node")
	env.Write("package.json", `{"name":"x","version":"1.0.0"}`)
	testenv.Want(t, inShell(env, `rm .gitignore; npm pack --dry-run --offline --no-update-notifier`), "package.json", "!.omx")
}

func TestNotesAboutWhatIsGoneAreMarked(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Write("pkg/cart/total.go", "package cart\n\nfunc roundCents() {}\n\nfunc Subtotal() {}\n")
	env.Write("pkg/cart/legacy.go", "package cart\n")
	env.Write("pkg/cart/moved.go", "package cart\n\nconst MAX_ITEMS = 9\n")
	env.Write(".gitignore", "dist/\n")
	notes := map[string]string{
		"Rounding is in roundCents":             "roundCents",
		"Do not touch legacy.go.":               "legacy.go",
		"See src/never/there.py:12":             "src/never/there.py",
		"cart.Subtotal() is in cart/total.go":   "",
		"MAX_ITEMS is small":                    "",
		"Node.js and/or PostgreSQL at /etc/a.c": "",
		"Like https://example.com/a/b.go":       "",
		"The build writes dist/app.js":          "",
	}
	inShell(env, `save`)
	for note := range notes {
		env.Run("omx-mcp-memory", "memory", "write-manual", note)
	}
	inShell(env, `git rm -q pkg/cart/legacy.go; git mv pkg/cart/moved.go pkg/cart/limits.go; sed -i.old s/roundCents/round/ pkg/cart/total.go; rm pkg/cart/*.old; save`)
	for range 2 { // the second time, from what the first has found out
		briefing := env.Run("omx-mcp-memory", "brief")
		for note, gone := range notes {
			mark := strings.TrimSuffix("(stale, not found: "+gone+") ", "(stale, not found: ) ")
			testenv.Want(t, briefing, "- "+mark+"[manual] "+note)
		}
	}
	testenv.Want(t, inShell(env, `git revert -n HEAD; git checkout HEAD -- .omx; omx-mcp-memory brief`), "!found: roundCents", "!found: legacy.go")
}
