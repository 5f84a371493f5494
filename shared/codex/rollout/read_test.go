package rollout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"omx/shared/testenv"
)

func collect(records Records) (lines []string, err error) {
	for record, err := range records {
		if err != nil {
			return lines, err
		}
		lines = append(lines, fmt.Sprint(record.Offset, record.End, record.Kind, len(record.Line)))
	}
	return lines, nil
}

func compressed(text string) string {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestBackwardIsForwardReversed(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		var text strings.Builder
		for _, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 50, 9000, firstWindow - 104, 3 * firstWindow}), 1, 8).Draw(r, "sizes") {
			text.WriteString(strings.TrimSpace(direct("1", "x", strings.Repeat("a", size))))
			text.WriteString(rapid.SampledFrom([]string{"\n", "\r\n", "\n\n", "\ntorn\n"}).Draw(r, "end"))
		}
		text.WriteString(rapid.SampledFrom([]string{"", `{"timest`}).Draw(r, "last"))
		path, content := filepath.Join(folder, "r.jsonl"), text.String()
		if rapid.Bool().Draw(r, "compressed") {
			path, content = path+".zst", compressed(content)
		}
		testenv.Must(t, os.WriteFile(path, []byte(content), 0o600))
		limit := rapid.Int64Range(1, 2*int64(text.Len())).Draw(r, "limit")

		want, _ := collect(Forward(path, 0))
		slices.Reverse(want)
		got, err := collect(Backward(path, limit))
		if limit < int64(text.Len()) {
			if !errors.Is(err, ErrTooFarBack) {
				r.Fatalf("past the limit, the error is %v", err)
			}
			want, err = want[:len(got)], nil
		}
		if err != nil || !slices.Equal(got, want) {
			r.Fatalf("got %v and %v, want %v", got, err, want)
		}
	})
}

func TestFindingAndHistory(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("CODEX_HOME", env.CodexHome)
	id := func(at time.Time, last string) string {
		return fmt.Sprintf("%08x-%04x-7000-8000-00000000000%s", at.UnixMilli()>>16, at.UnixMilli()&0xffff, last)
	}
	now := time.Now().UTC()
	thread, revert := id(now.AddDate(0, 0, -9), "a"), id(now, "b")
	first := filepath.Join(env.CodexHome, "archived_sessions", "rollout-1-"+thread+".jsonl.zst")
	second := filepath.Join(dayFolder(env.CodexHome, now), "rollout-2-"+thread+"_"+revert+".jsonl")
	env.Write(first, compressed(newHead+turnStart+spoke))
	env.Write(second, line("session_meta", fmt.Sprintf(`{"history_base":{"thread_id":%q,"end_byte_offset":%d}}`, thread, len(newHead+turnStart))))

	if got, want := []string{Find(thread), Find(revert), Current(thread), Find("none")}, []string{first, second, second, ""}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
	t.Setenv("CODEX_THREAD_ID", thread)
	if got := CallerDir(); got != "/p" {
		t.Errorf("the caller's folder is %q", got)
	}
	var kinds []Kind
	for record, err := range History(second, LookBack) {
		testenv.Must(t, err)
		kinds = append(kinds, record.Kind)
	}
	if want := []Kind{KindHead, KindTurnStart, KindHead}; !slices.Equal(kinds, want) {
		t.Errorf("the history has %v, want %v: what was reverted is not part of it", kinds, want)
	}
}

func TestFollowWaitsForAWholeLine(t *testing.T) {
	path := logOf(t, turnStart, spoke[:40])
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var kinds []Kind
	for record, err := range Follow(ctx, path, 0) {
		if err != nil {
			break
		}
		kinds = append(kinds, record.Kind)
		if len(kinds) == 1 {
			testenv.Must(t, os.WriteFile(path, []byte(turnStart+spoke), 0o600))
		} else {
			stop()
		}
	}
	if want := []Kind{KindTurnStart, KindMessage}; !slices.Equal(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
}

func TestHead(t *testing.T) {
	instructions := quoted(strings.Repeat(`Say "hi". `, 500) + `\`)
	path := logOf(t, line("session_meta", `{"id":"a","cwd":"/p","base_instructions":{"text":`+instructions+
		`},"git":{"repository_url":"ssh://git@example.com/a/b.git"}}`))
	whole, err := ReadHead(path)
	if err != nil || whole.Repository != "example.com/a/b" || whole.InstructionBytes != len(instructions)-2 {
		t.Errorf("got %+v and %v", whole, err)
	}
	if start, err := new(Reader).PeekHead(path); err != nil || start.Thread != "a" || start.Dir != "/p" {
		t.Errorf("peeking gave %+v and %v", start, err)
	}
}
