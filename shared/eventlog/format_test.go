package eventlog

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

func TestVersion1StreamsOpenWholeAndGoOn(t *testing.T) {
	for fixture, want := range map[string][]string{
		"archived": {"one", "two", "three", "four"},
		"purged":   {"one", "three"},
	} {
		s := newStream(t)
		testenv.Must(t, os.CopyFS(filepath.Dir(s.path), os.DirFS("testdata/v1/"+fixture)))
		s.want(want...)
		testenv.Must(t, s.add("new"))
		s.want(append(want, "new")...)
	}
}

func TestHashesAreTheDocumentedOnes(t *testing.T) {
	var previous string
	for line := range bytes.Lines(newStream(t, "one", "two").bytes()) {
		record := jsondoc.AsObject(line)
		header, _, _ := bytes.Cut(line, []byte(`,"hash"`))
		hash := fmt.Sprintf("%x", sha256.Sum256(header))
		sum := fmt.Sprintf("%x", sha256.Sum256(append([]byte(record.Text("salt")), record.Get("data")...)))
		if record.Text("hash") != hash || record.Text("sum") != sum || record.Text("prev") != previous {
			t.Errorf("got %swant hash %s, sum %s and prev %q", line, hash, sum, previous)
		}
		previous = hash
	}
}

// Each record is sound by itself and has the right number, so only prev can tell.
func TestARecordFromAnotherStreamBreaksTheChain(t *testing.T) {
	s := newStream(t, "one", "two", "three")
	lines := bytes.SplitAfter(s.bytes(), []byte("\n"))
	lines[1] = bytes.SplitAfter(newStream(t, "one", "forged").bytes(), []byte("\n"))[1]
	s.overwrite(bytes.Join(lines, nil))
	_, err := s.texts()
	if damage, ok := errors.AsType[*DamageError](err); !ok || damage.Seq != 2 {
		t.Errorf("got %v, want damage at record 2", err)
	}
}
