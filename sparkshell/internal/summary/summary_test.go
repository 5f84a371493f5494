package summary

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"omx/sparkshell/internal/digest"
)

func TestParseReply(t *testing.T) {
	for text, want := range map[string]reply{
		"Sure!\n- Summary: It Broke\n- failures:\n  - a.go:3: bad\n    Error: x\n- advice: retry\n  - twice\n": {{"It Broke"}, {"a.go:3: bad", "Error: x"}, nil},
		"```\r\n**Summary:** ok\r\n\r\n## Warnings\r\n* old.c:1: \x1b[1mold\r\n## Next\r\n* more\r\n```":       {{"ok"}, nil, {"old.c:1: old"}},
		"summary:\nok\nfailures:\n- error: x\n1. y\nHope this helps.\nwarnings: None.":                         {{"ok"}, {"error: x", "y"}, nil},
		"summary: ok\nNext steps: run it\n- again":                                                             {{"ok"}, nil, nil},
		"no sections": {},
	} {
		if got := parseReply(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

// FuzzReply checks that no answer can take anything from a digest, or overfill it.
func FuzzReply(f *testing.F) {
	f.Add("summary: fine\nfailures:\n - 가나다\nwarnings: "+strings.Repeat("é", 99), uint8(120))
	f.Add("failures: \xff\r- summary: x", uint8(61))
	f.Fuzz(func(t *testing.T, answer string, room uint8) {
		const local = "- summary: x failed (exit 1)\n- failures:\n  - a\n    - warnings:\n"
		text := parseReply(answer).addTo(digest.Digest{Text: local}, int(room)).Text
		var unmarked strings.Builder
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, "  - "+mark) && line != "- warnings:\n" {
				unmarked.WriteString(line)
			}
		}
		if unmarked.String() != local || len(text) > len(local)+int(room) || !utf8.ValidString(text) {
			t.Errorf("got %q", text)
		}
	})
}

func promptFor(t rapid.TB, lines []string, evidence []int, limit limits) string {
	run := Run{Report: &digest.Report{EvidenceLines: evidence}, Output: strings.NewReader(strings.Join(lines, "\n") + "\n"), Lines: len(lines)}
	prompt, err := run.prompt(limit)
	if err != nil {
		t.Fatal(err)
	}
	_, output, _ := strings.Cut(prompt, " lines:\n")
	return output
}

func TestPromptKeepsItsLimitsAndTheEvidence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := make([]string, rapid.IntRange(1, 3000).Draw(t, "lines"))
		width := rapid.IntRange(1, 20).Draw(t, "width")
		for i := range lines {
			lines[i] = fmt.Sprintf("<%d>%s", i+1, strings.Repeat("한", width))
		}
		evidence := rapid.SliceOfN(rapid.IntRange(1, len(lines)), 1, 30).Draw(t, "evidence")
		limit := limits{rapid.IntRange(1, 500).Draw(t, "max lines"), rapid.IntRange(20, 30_000).Draw(t, "max bytes")}
		output := promptFor(t, lines, evidence, limit)
		if len(output) > limit.bytes || strings.Count(output, "\n") > limit.lines || !utf8.ValidString(output) {
			t.Fatalf("over the limit: %q", output)
		}
		wanted := evidence[:1]
		if limit.lines >= 40 && limit.bytes >= 3000 {
			wanted = append([]int{1, len(lines)}, evidence...)
		}
		for _, n := range wanted {
			if !strings.Contains(output, fmt.Sprintf("%d: <%d>", n, n)) {
				t.Fatalf("line %d is missing from %q", n, output)
			}
		}
	})
}

func TestCutsRevealNoSecret(t *testing.T) {
	const keyLine = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7made0up0made"
	for start := 1; start < 2*maskBatch; start += 37 {
		lines := strings.Split(strings.Repeat("quiet\n", start)+"-----BEGIN RSA PRIVATE KEY-----\n"+strings.Repeat(keyLine+"\n", 50)+
			"-----END RSA PRIVATE KEY-----\n"+strings.Repeat("quiet\n", 500)+strings.Repeat("x ", 490)+"ghp_\x1b[1m"+strings.Repeat("a1", 18), "\n")
		for _, maxLines := range []int{1, 400, 2000} {
			output := promptFor(t, lines, []int{start + 25}, limits{maxLines, 100_000})
			if strings.Contains(output, "MIIE") || strings.Contains(output, "a1a1") {
				t.Fatalf("a key at line %d shows in %d lines", start, maxLines)
			}
		}
	}
}

func TestLocalEvidenceStandsInForOutputThatWasNotKept(t *testing.T) {
	reader := digest.NewReader([]string{"job"})
	reader.Write(digest.Stdout, []byte("error: no access with API_KEY=made-up\n"))
	run := Run{Argv: []string{"job", "--token=abc123def"}, ExitCode: 1, Report: reader.Finish(digest.Outcome{Known: true, ExitCode: 1}), Lines: 1}
	prompt, err := run.prompt(limits{400, 24_000})
	if err != nil || !strings.Contains(prompt, "no access with API_KEY=[REDACTED]") || strings.Contains(prompt, "abc123def") {
		t.Errorf("%v:\n%s", err, prompt)
	}
}
