package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"omx/shared/testenv"
)

const (
	holdsFile   = "usage/holds-v1.jsonl"
	setupTokens = 1081 // 4,000 bytes
)

// lines returns distinct lines of ten tokens each.
func lines(word string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%-30s%6d\n", word, i)
	}
	return text.String()
}

// near checks a figure that depends on the few bytes of a header, or on rounding.
func near(t *testing.T, reply, path string, want int64) {
	t.Helper()
	if got := gjson.Get(reply, path).Int(); got < want-want/50 || got > want+want/50 {
		t.Errorf("%s is %d, want about %d, in %s", path, got, want, reply)
	}
}

func TestWhyWeighsEachTextByTheRequestsThatCarryIt(t *testing.T) {
	env := newEnv(t)
	agents := "# AGENTS.md instructions for /p\n\n" + lines("own", 100) + "\n--- project-doc ---\n" + lines("project", 500)
	newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", "").
		message("user", agents).message("developer", "<skills_instructions>\n"+lines("skill", 200)).
		run(10_000, "cat a.go", 0, lines("a", 300)).
		run(13_100, "rg x", 0, lines("match", 200)).
		run(15_200, "nl a.go", 0, "     1\t"+lines("a", 100)).
		run(16_300, "go test ./...", stillRuns, lines("ok", 100)).
		poll(17_400, 2).
		wait(time.Hour).message("assistant", "").count(17_400, 2_400, 0).
		add("compacted", `{"replacement_history":[]}`).answer(5_000).save()

	reply := trace(env, "why")
	var sum int64
	for _, tokens := range gjson.Get(reply, "parts.#.tokens").Array() {
		sum += tokens.Int()
	}
	want(t, reply, "total.tokens", sum)
	want(t, trace(env, "cost"), "total.input", sum)
	part := func(cause string) string { return `parts.#(cause=="` + cause + `").` }
	want(t, reply, part("polls")+"tokens", 2*17_400, part("cache misses")+"tokens", 15_000, part("cache misses")+"usd", 0.075)
	// Of the request that missed the cache, this much is left to share out.
	left := func(tokens int64) int64 { return tokens * 2_400 / 17_400 }
	near(t, reply, part("reads")+"tokens", 3*3000+left(3000))
	near(t, reply, part("searches")+"tokens", 2*2000+left(2000))
	near(t, reply, part("re-reads")+"tokens", 1000+left(1000))
	near(t, reply, part("tests")+"tokens", left(1040))
	near(t, reply, part("instructions")+`largest.#(name=="skills").tokens`, 4*2000+left(2000))
	near(t, reply, part("instructions")+`largest.#(name%"*project/AGENTS.md").tokens`, 4*5000+left(5000))
	near(t, reply, part("instructions")+`largest.#(name%"*codex/AGENTS.md").tokens`, 4*1000+left(1000))
	if rest := gjson.Get(reply, part("unexplained")+"tokens").Int(); rest < 3000 || rest > 3700 {
		t.Errorf("%d tokens are unexplained, want the 3,000 after the compaction and little more", rest)
	}
	want(t, reply, "changes.#.how", `["/new","project_doc_max_bytes = 8192","skills.include_instructions = false"]`)
}

func TestWhyAdvisesCompactingOnlyLongSessions(t *testing.T) {
	env := newEnv(t)
	log := newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", "").answer(10_000)
	for input := 11_000; input <= 150_000; input += 1000 {
		log.answer(input)
	}
	log.save()
	want(t, trace(env, "why"), "changes.#", 0)
	for range 20 {
		log.answer(151_000)
	}
	log.save()
	// Twenty requests of 34,000 tokens in place of 151,000, for one more that compacts.
	want(t, trace(env, "why"), "changes.0.how", "model_auto_compact_token_limit = 150000", "changes.0.tokens", 20*117_000-151_000)
}

func TestReplayedPolls(t *testing.T) {
	for command, skipped := range map[string]int{
		"go test ./...": 27, // all but the first, the last, and one after four minutes
		"./odd-job":     24, // held from the third, for as long as it has run: 40 s, 90 s, 190 s
		"npm run dev":   0,
	} {
		t.Run(command, func(t *testing.T) {
			env := newEnv(t)
			newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", "").run(1000, command, stillRuns, "").poll(1000, 30).answer(1000).save()
			want(t, trace(env, "savings"), "estimated.polls.count", skipped, "estimated.net.tokens", 1000*skipped-(32-skipped)*setupTokens, "measured.requests", 0)
		})
	}
}

func TestReplayedDigests(t *testing.T) {
	env := newEnv(t)
	long := lines("ok", 1000)
	newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", "").
		run(50_000, "cd x && go test ./...", 0, long).
		run(50_000, "go vet ./...", 0, lines("ok", 100)).
		run(50_000, "git diff; go test ./...", 0, long).
		run(50_000, "./odd-job", 0, long).
		run(50_000, "cat long.txt", 0, long).
		add("compacted", `{}`).answer(50_000).save()
	// Without sparkshell, the digest is taken to fill its 4,000 bytes. Four requests carry it.
	reply := trace(env, "savings")
	want(t, reply, "estimated.digests.count", 1, "estimated.digests.tokens", 4*(10_000-1081),
		"missed.#.command", `["go test","odd-job"]`, "missed.1.tokens", 10_000-1081, "notes.#", 1)
	testenv.Want(t, plain(env, "savings"), "an estimate", "odd-job")
}

func TestMeasuredSavings(t *testing.T) {
	env := newEnv(t)
	env.Write(".omx/sparkshell/v1/savings/2026-11-04.jsonl", `{"id":"abc123","family":"go","output":900000,"printed":3000}`+"\n"+`{"id":"abc123","printed":370}`)
	log := newLog(env, 1, noon, env.Project, "").turn("gpt-5.5", "").message("user", "# AGENTS.md instructions\n<!-- omx-go:start -->").
		run(20_000, "go test ./...", 1, "full output: omx sparkshell --show abc123").
		run(20_000, "omx sparkshell --show abc123", 0, "").
		run(20_000, "make", stillRuns, "sparkshell: still running after 8s (omx sparkshell --show abc123)").call(20_000, "write_stdin", `{"session_id":7}`, resultOf(stillRuns, ""))
	record(env, holdsFile, fmt.Sprintf(`{"thread":%q,"start":%q,"ms":65000}`, log.id, log.now.Add(time.Millisecond).Format(time.RFC3339Nano)))
	log.wait(65*time.Second).poll(20_000, 1).run(20_000, "make", 0, "full output: omx sparkshell --show 000000").answer(20_000).save()

	const keptOut = 10_000 // Codex would have shown 40,000 bytes of it
	reply := trace(env, "savings")
	want(t, reply, "estimated.requests", 0, "measured.digests.tokens", 5*keptOut, "measured.setup.tokens", 6*setupTokens,
		"measured.polls.count", 6, "measured.polls.tokens", 6*(20_000-setupTokens+keptOut), "measured.show.count", 1)
	near(t, reply, "measured.show.tokens", 20_000)
	near(t, reply, "measured.net.tokens", 5*keptOut+6*(20_000-setupTokens+keptOut)-20_000-6*setupTokens)
	testenv.Want(t, reply, "1 digest whose original size")
}
