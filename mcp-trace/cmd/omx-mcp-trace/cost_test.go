package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
)

func TestCostByEveryGrouping(t *testing.T) {
	env := newEnv(t)
	// 100k fresh at $5, 100k cached at $0.50 and 10k output at $30 make $0.85.
	newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", "one").count(200_000, 100_000, 10_000).
		wait(11*time.Hour+30*time.Minute).count(100_000, 0, 0).save()
	second := newLog(env, 2, noon.AddDate(0, 0, 5), env.Project, "").turn("openai/GPT-6.1-sol-2026-09-29", "two")
	second.limits = `{"limit_id":"codex","primary":{"used_percent":12.5,"window_minutes":300,"resets_at":1794240000},"plan_type":"plus"}`
	second.count(100_000, 0, 0).save()
	newLog(env, 3, noon, env.Home, "").turn("gpt-5.5", "elsewhere").count(1000, 0, 0).save()

	want(t, trace(env, "cost"), "total.tokens", 410_000, "total.usd", 1.55, "prices.basis", "API price",
		"rows.#.key", `["2026-11-04","2026-11-09"]`, "rows.#.usd", "[1.35,0.2]",
		"rateLimits.0.usedPercent", 12.5, "rateLimits.0.windowMinutes", 300, "rateLimits.0.plan", "plus")
	want(t, trace(env, "cost week"), "rows.#.key", `["2026-11-02","2026-11-09"]`)
	want(t, trace(env, "cost --by month"), "rows.#.key", `["2026-11"]`)
	want(t, trace(env, "cost model"), "rows.0.key", "gpt-5.5", "rows.0.requests", 2)
	want(t, trace(env, "cost session"), "rows.1.key", second.id)
	want(t, trace(env, "cost project --all-projects"), "rows.#.key", quote([]string{env.Project, env.Home}), "total.tokens", 411_000)
	testenv.Want(t, plain(env, "cost"), "$1.55", "API prices", "codex plus", "5h")

	env.Vars = append(env.Vars, "TZ=Asia/Kolkata")
	want(t, trace(env, "cost"), "rows.#.key", `["2026-11-04","2026-11-05","2026-11-09"]`, "timeZone", "IST")
	want(t, trace(env, "cost --since 2026-11-05 --until 2026-11-06"), "total.usd", 0.5)
}

func TestPrices(t *testing.T) {
	env := newEnv(t)
	log := newLog(env, 1, noon, env.Project, "").turn("gpt-5.5-turbo", "").count(1_000_000, 0, 0).save()
	want(t, trace(env, "cost"), "total.usd", "", "total.unpricedTokens", 1_000_000, "unpriced.#.key", `["gpt-5.5-turbo"]`)
	testenv.Want(t, plain(env, "cost"), "unpriced", "1.0M tokens of gpt-5.5-turbo", "[prices]")
	want(t, trace(env, "why"), "unpriced", `["gpt-5.5-turbo"]`)

	log.turn("gpt-6.1-sol", "long").count(1_000_000, 0, 100_000).save() // twice $2, and one and a half times $1
	want(t, trace(env, "cost"), "total.usd", 5.5)
	testenv.Want(t, plain(env, "cost"), "$5.50+")
	log.add("event_msg", `{"type":"thread_settings_applied","thread_settings":{"service_tier":"priority"}}`).count(100_000, 0, 0).save()
	want(t, trace(env, "cost"), "total.usd", 5.9)

	env.WriteUserConfig("[prices]\n\"gpt-5.5-turbo\" = { input = 3, output = 9 }\n\"gpt-6.1-sol\" = { input = 0, cached = 0, output = 0 }\n")
	want(t, trace(env, "cost"), "total.usd", 3, "unpriced", "", "prices.fromConfig.#", 2)
	for config, complaint := range map[string]string{
		`x = { input = 3 }`: "needs both input and output", `x = { input = -1, output = 1 }`: "0 or more",
		`gpt-5.5 = { input = 1, output = 1 }`: `a price reads \"gpt-5.5\"`,
	} {
		env.WriteUserConfig("[prices]\n" + config)
		output, _ := env.Command("omx-mcp-trace", "cost").CombinedOutput()
		testenv.Want(t, string(output), complaint, "config.toml")
	}
}

func TestTheCacheNeverChangesTheAnswer(t *testing.T) {
	env := newEnv(t)
	eachCacheFile := func(visit func(path string)) {
		files := 0
		testenv.Must(t, filepath.WalkDir(env.Home, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.Contains(filepath.ToSlash(path), "omx-go/trace") {
				files++
				visit(path)
			}
			return err
		}))
		if files == 0 {
			t.Fatal("there is no cache")
		}
	}
	check := func(tokens int) {
		t.Helper()
		want(t, trace(env, "cost"), "total.tokens", tokens, "damagedLines", "")
	}
	log := newLog(env, 1, noon, env.Project, `,"git":{"repository_url":"https://me:swordfish@example.com/a/b.git"}`)
	log.turn("gpt-5.5", "swordfish").count(100, 0, 0).save()
	check(100)
	eachCacheFile(func(path string) {
		if strings.Contains(env.Read(path), "swordfish") {
			t.Error("the cache holds the user's text")
		}
	})

	// What was read is not read again: a change that keeps the last record goes unseen.
	whole := strings.Replace(log.wait(time.Second).count(20, 0, 0).text.String(), "gpt-5.5", "gpt-5.4", 1)
	env.Write(log.path, whole[:len(whole)-30])
	check(100)
	env.Write(log.path, whole)
	want(t, trace(env, "cost model"), "total.tokens", 120, "rows.#.key", `["gpt-5.5"]`)

	other := newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", strings.Repeat("longer ", 200)).count(7, 0, 0).save()
	check(7)
	eachCacheFile(func(path string) { env.Write(path, strings.Replace(env.Read(path), "gpt-5.5", "gpt-0.0", 3)) })
	want(t, trace(env, "cost model"), "rows.#.key", `["gpt-5.5"]`)
	eachCacheFile(func(path string) { testenv.Must(t, os.Remove(path)) })
	check(7)
	testenv.Must(t, os.Remove(other.path))
	check(0)
	if _, err := os.Stat(env.Path(".omx")); err == nil {
		t.Error("cost created .omx")
	}
}

func TestSubagentsWorkersAndOwnCallsAddUpUnderTheirLeader(t *testing.T) {
	env := newEnv(t)
	for _, name := range []string{"workers-v1.jsonl", "model-calls-v1.jsonl"} {
		stored, err := os.ReadFile(filepath.Join("testdata/v1", name))
		testenv.Must(t, err)
		record(env, "usage/"+name, strings.ReplaceAll(string(stored), `"/home/user/project"`, quote(env.Project)))
	}
	const worktree = "/home/user/.local/state/omx/teams/docs/worktrees/docs-worker-1"
	start := func(number int, dir, head, prompt string) *sessionLog {
		return newLog(env, number, noon.Add(time.Duration(number)*time.Minute), dir, head).turn("gpt-5.5", prompt).count(100_000, 0, 0)
	}
	leader := start(1, env.Project, "", "Lead, with password=swordfish1234").run(0, "make", 2, "").run(0, "rg x", 1, "").save()
	start(2, env.Project, `,"parent_thread_id":`+quote(leader.id), "Scout").save()
	worker := start(3, worktree, "", "Work").run(0, "make", 2, "").save()
	start(4, worktree, `,"parent_thread_id":`+quote(worker.id), "Help").save()
	solo := start(5, env.Project, "", "Alone").save()

	sessions := trace(env, "sessions")
	want(t, sessions, "sessions.#.session_id", quote([]string{leader.id, solo.id}), "sessions.1.worker", "solo/worker-1",
		"sessions.0.tokens", 520_000, "sessions.0.usd", 2.02, "sessions.0.failures", 2, "sessions.0.activeMs", 20_000,
		"sessions.0.subagents", 2, "sessions.0.workers", 1, "total.tokens", 720_000)
	if !strings.Contains(sessions, `"prompt":"Lead, with`) || strings.Contains(sessions, "swordfish") {
		t.Errorf("the leader's prompt should be shown, and masked: %s", sessions)
	}
	want(t, trace(env, "sessions --last 1"), "sessions.#.prompt", `["Alone"]`, "totalAvailable", 2)
	want(t, trace(env, "cost --session-id "+leader.id), "total.tokens", 520_000, "ownCalls.#.key", `["explore"]`)
	want(t, trace(env, "summary --session-id "+leader.id), "rollouts", 4)
	want(t, trace(env, "cost --all-projects"), "total.tokens", 720_007)
}

func TestSessionsOfARemovedWorktreeStillCount(t *testing.T) {
	env := newEnv(t)
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	env.Run("git", "remote", "add", "origin", "git@example.com:shop/cart.git")
	commit := strings.TrimSpace(env.Run("git", "rev-parse", "HEAD"))
	for i, git := range []string{
		`{"repository_url":"https://example.com/shop/cart"}`,
		`{"commit_hash":"` + commit + `"}`,
		`{"commit_hash":"` + commit + `","repository_url":"https://example.com/fork/cart"}`,
		`{"commit_hash":"` + strings.Repeat("1", 40) + `"}`,
		`{}`,
	} {
		newLog(env, i, noon, filepath.Join(env.Home, fmt.Sprint("gone", i)), `,"git":`+git).turn("gpt-5.5", "").count(1<<i, 0, 0).save()
	}
	want(t, trace(env, "cost"), "total.tokens", 1+2)
	want(t, trace(env, "summary"), "tokens.total", 1+2)
}

func TestWhatCountsAsAFailure(t *testing.T) {
	env := newEnv(t)
	newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", "").
		run(1, "rg nothing src", 1, "").run(1, "cd src && git grep -n nothing", 1, "").run(1, "cat a.go; grep -c x a.go", 1, "package a\n0").
		run(1, "rg '(' src", 2, "bad pattern").run(1, "make && grep -q x log", 1, "error").run(1, "cat gone && rg x", 1, "cat: gone: No such file or directory").
		call(1, "apply_patch", "{}", "apply_patch verification failed: no such lines").
		wait(1495*time.Hour).turn("gpt-5.5", "").
		add("response_item", `{"type":"custom_tool_call","call_id":"s","name":"exec","input":"text(await tools.exec_command({cmd:'go vet'}))"}`).
		add("response_item", `{"type":"custom_tool_call_output","call_id":"s","output":["Script completed\nOutput:\n","{\"exit_code\":1,\"output\":\"\"}"]}`).save()
	want(t, trace(env, "timeline --filter failures"), "timeline.#.tool", `["shell","shell","shell","apply_patch","shell"]`,
		"timeline.#.detail", `["rg '(' src","make && grep -q x log","cat gone && rg x","go vet"]`)
	want(t, trace(env, "summary"), "turns.durationFormatted", "62d 7h")
}

func TestGlance(t *testing.T) {
	env := newEnv(t)
	// A zone in which it is about noon, so that the day cannot end during the test.
	now := time.Now().UTC()
	env.Vars = append(env.Vars, fmt.Sprintf("TZ=Etc/GMT%+d", now.Hour()-12))
	if got := trace(env, "glance"); got != "" {
		t.Errorf("with no sessions, it printed %q", got)
	}
	log := newLog(env, 1, now.AddDate(0, 0, -30), env.Project, "").turn("gpt-5.5", "").count(1_000, 0, 0).wait(30*24*time.Hour).count(200_000, 0, 0).save()
	newLog(env, 2, now, env.Home, "").turn("gpt-5.5", "").count(1_000, 0, 0).save()
	record(env, holdsFile, fmt.Sprintf(`{"thread":%q,"start":%q,"ms":90000}`, log.id, now.Format(time.RFC3339)))
	if got, want := trace(env, "glance"), "200.0k tokens in 1 request, $1.00 at API prices\nsaved: waited 1m 30s without polling\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	log.message("user", strings.Repeat("x", 5<<20)).count(200_000, 0, 0).save()
	testenv.Want(t, trace(env, "glance"), "at least 200.0k")
	testenv.Want(t, trace(env, "glance"), "400.0k tokens in 2 requests")
}
