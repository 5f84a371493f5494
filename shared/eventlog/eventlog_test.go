package eventlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"omx/shared/safefile"
)

type stream struct {
	*Log
	t    testing.TB
	path string
}

func newStream(t testing.TB, texts ...string) stream {
	dir, err := safefile.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Close() })
	s := stream{Open(dir, "events/test.jsonl"), t, dir.Path("events/test.jsonl")}
	if err := s.add(texts...); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s stream) add(texts ...string) error {
	var events []Event
	for _, text := range texts {
		events = append(events, Event{Type: "note", Data: text})
	}
	return s.Update(s.t.Context(), func(tx *Tx) error {
		_, err := tx.Append(events...)
		return err
	})
}

func (s stream) texts() ([]string, error) {
	var texts []string
	_, err := s.Verify(func(r Record) error {
		var text string
		if r.Type != "note" || r.Data == nil {
			return nil
		}
		err := r.Decode(&text)
		texts = append(texts, text)
		return err
	})
	return texts, err
}

func (s stream) want(want ...string) {
	s.t.Helper()
	if got, err := s.texts(); err != nil || !slices.Equal(got, want) {
		s.t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func (s stream) bytes() []byte {
	content, err := os.ReadFile(s.path)
	if err != nil {
		s.t.Fatal(err)
	}
	return content
}

func (s stream) overwrite(content []byte) {
	if err := os.WriteFile(s.path, content, 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func TestCutAtAnyByteOfTheLastRecord(t *testing.T) {
	s := newStream(t, "one", "two")
	whole := s.bytes()
	for end := bytes.IndexByte(whole, '\n') + 1; end < len(whole); end++ {
		s.overwrite(whole[:end])
		kept := []string{"one"}
		if end == len(whole)-1 {
			kept = append(kept, "two") // only the newline is lost
		}
		s.want(kept...)
		if err := s.add("three"); err != nil {
			t.Fatal(err)
		}
		s.want(append(kept, "three")...)
	}
	if torn, err := os.ReadFile(s.path + tornSuffix); err != nil || !bytes.Contains(torn, []byte(`"data":"tw`+"\n")) {
		t.Errorf("the torn lines were not set aside: %v", err)
	}
}

func TestDamageIsReportedWithItsPosition(t *testing.T) {
	edit := func(old, replacement string) func([]string) []string {
		return func(l []string) []string { l[1] = strings.Replace(l[1], old, replacement, 1); return l }
	}
	for name, damage := range map[string]func([]string) []string{
		"data edited":   edit(`"two"`, `"TWO"`),
		"type edited":   edit(`"note"`, `"nota"`),
		"newer version": edit(`"v":1`, `"v":2`),
		"removed":       func(l []string) []string { return slices.Delete(l, 1, 2) },
		"reordered":     func(l []string) []string { l[1], l[2] = l[2], l[1]; return l },
		"repeated":      func(l []string) []string { return slices.Insert(l, 1, l[0]) },
		"conflict":      func(l []string) []string { return slices.Insert(l, 1, "<<<<<<< HEAD\n") },
		"erased quietly": func(l []string) []string {
			header, _, _ := strings.Cut(l[1], `,"salt"`)
			l[1] = header + purgedEnd + "\n"
			return l
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStream(t, "one", "two", "three")
			s.overwrite([]byte(strings.Join(damage(strings.SplitAfter(string(s.bytes()), "\n")), "")))
			_, err := s.texts()
			if found, ok := errors.AsType[*DamageError](err); !ok || found.Seq != 2 {
				t.Errorf("got %v, want damage at record 2", err)
			}
		})
	}
}

func TestAnEditedLastRecordIsNeverTakenForATornOne(t *testing.T) {
	for _, end := range []string{"\n", ""} {
		s := newStream(t, "one", "two")
		damaged := append(bytes.TrimSpace(bytes.Replace(s.bytes(), []byte(`"two"`), []byte(`"TWO"`), 1)), end...)
		s.overwrite(damaged)
		if _, err := s.texts(); err == nil {
			t.Errorf("ending in %q: the read succeeded", end)
		}
		if err := s.add("three"); err == nil || !bytes.Equal(s.bytes(), damaged) {
			t.Errorf("ending in %q: the append gave %v, or changed the file", end, err)
		}
	}
}

func TestAFileSavedByAnEditorReadsTheSame(t *testing.T) {
	s := newStream(t, "one", "two")
	s.overwrite(slices.Concat([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(s.bytes(), []byte("\n"), []byte("\r\n")), []byte("\r\n")))
	if err := s.add("three"); err != nil {
		t.Fatal(err)
	}
	s.want("one", "two", "three")
}

func TestReadGoesOnFromAPosition(t *testing.T) {
	s := newStream(t, "one", strings.Repeat("long", 10_000))
	before := s.bytes()
	at, err := s.Read(Position{}, func(Record) error { return nil })
	if err = errors.Join(err, s.add("three")); err != nil {
		t.Fatal(err)
	}
	var seen []int64
	if _, err := s.Read(at, func(r Record) error { seen = append(seen, r.Seq); return nil }); err != nil || !slices.Equal(seen, []int64{3}) {
		t.Errorf("got %v, %v; want record 3", seen, err)
	}
	s.overwrite(before[:bytes.IndexByte(before, '\n')+1])
	if _, err := s.Read(at, nil); !errors.Is(err, ErrStale) {
		t.Errorf("after the tail was lost: got %v, want ErrStale", err)
	}
}

func TestConcurrentAppends(t *testing.T) {
	s := newStream(t)
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := range 25 {
				if err := s.add(fmt.Sprint(w, "-", i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if texts, err := s.texts(); err != nil || len(texts) != 200 {
		t.Errorf("got %d records, %v; want 200", len(texts), err)
	}
}

func TestAppendsAndPurgesMatchAList(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := newStream(t)
		var model []string
		for i := range rapid.IntRange(1, 6).Draw(r, "steps") {
			if len(model) == 0 || rapid.Bool().Draw(r, "append") {
				text := fmt.Sprint("secret-", i, "-", rapid.String().Draw(r, "text"))
				model = append(model, text)
				if err := s.add(text); err != nil {
					r.Fatal(err)
				}
			} else {
				mark := []byte(model[0][:len("secret-0-")])
				model = model[1:]
				err := s.Update(t.Context(), func(tx *Tx) error {
					_, err := tx.Purge(func(record Record) bool { return bytes.Contains(record.Data, mark) })
					return err
				})
				if err != nil || bytes.Contains(s.bytes(), mark) {
					r.Fatalf("the purge gave %v, or left the text", err)
				}
			}
			s.want(model...)
		}
	})
}

func FuzzDecode(f *testing.F) {
	line, _ := encode(Event{Type: "note", Data: "text"}, Position{})
	f.Add(line)
	f.Fuzz(func(t *testing.T, line []byte) {
		if record, err := decode(line); err == nil && len(record.Hash) != 64 {
			t.Errorf("accepted %q", line)
		}
	})
}

func BenchmarkVerify(b *testing.B) {
	const records = 20_000
	s := newStream(b, slices.Repeat([]string{strings.Repeat("x", 100)}, records)...)
	for b.Loop() {
		if _, err := s.Verify(func(Record) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(records*b.N)/b.Elapsed().Seconds(), "records/s")
}

func TestBeforeLeadsToTheRecord(t *testing.T) {
	var texts []string
	for i := range 40 {
		texts = append(texts, strings.Repeat("x", i*i*i%9001))
	}
	s := newStream(t, texts...)
	for seq := range int64(len(texts) + 2) {
		at, next := s.Before(seq), int64(0)
		_, err := s.Read(at, func(r Record) error {
			next = cmp.Or(next, r.Seq)
			return nil
		})
		if want := min(max(seq, 1), int64(len(texts))); err != nil || next != want {
			t.Errorf("from before record %d: got record %d, %v; want %d", seq, next, err, want)
		}
	}
}

func TestParseTime(t *testing.T) {
	seoul := time.FixedZone("", 9*60*60)
	for text, want := range map[string]string{
		"2027-01-02T15:04:05.678Z": "2027-01-02T15:04:05.678Z",
		"2027-01-02 15:04:05+0100": "2027-01-02T14:04:05.000Z",
		"2027-01-02T15:04-05:00":   "2027-01-02T20:04:00.000Z",
		"2027-01-02 15:04":         "2027-01-02T06:04:00.000Z",
		"2027-01-02":               "2027-01-01T15:00:00.000Z",
		"2027-13-02":               "",
		"01/02/2027":               "",
	} {
		if at, ok := ParseTime(text, seoul); ok != (want != "") || (ok && FormatTime(at) != want) {
			t.Errorf("%s: got %s, %t; want %q", text, FormatTime(at), ok, want)
		}
	}
}
