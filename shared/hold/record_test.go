package hold

import (
	"os"
	"slices"
	"testing"
	"time"

	"omx/shared/testenv"
)

func TestRecordsOfVersion1Open(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("XDG_STATE_HOME", env.Home)
	frozen, err := os.ReadFile("testdata/v1/holds-v1.jsonl")
	testenv.Must(t, err)
	env.Write(env.Home+"/omx/usage/holds-v1.jsonl", string(frozen))
	old := Record{"01a2e728-34ed-7e90-90b9-386341234aca", time.Date(2027, 1, 5, 18, 0, 0, 0, time.UTC), 34120}
	added := Record{"b", old.Start.Add(time.Hour), 1}
	testenv.Must(t, Save(added))
	if got, err := Read(); err != nil || !slices.Equal(got, []Record{old, added}) {
		t.Errorf("got %v, %v", got, err)
	}
}
