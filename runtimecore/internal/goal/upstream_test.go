package goal

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/project"
	"omx/shared/testenv"
)

// A plan is either refused, or recorded with every goal under an id of its own.
func FuzzImport(f *testing.F) {
	plan, err := os.ReadFile("../../cmd/omx-runtime/testdata/upstream/" + upstreamPlan)
	testenv.Must(f, err)
	f.Add(plan)
	for _, goals := range []string{
		`{"id":"G1","status":"pending"},{"id":"g001-a","status":"failed"},{"id":"","status":"complete"}`,
		`{"id":"G9223372036854775807","status":"pending"},{"status":"pending"},{"status":"pending"}`,
		`{"id":"G1","status":"pending","createdAt":"9999-12-31T23:59:59-01:00"}`,
	} {
		f.Add([]byte(`{"version":1,"goals":[` + goals + `]}`))
	}
	f.Fuzz(func(t *testing.T, plan []byte) {
		ledger := In(project.Project{Root: t.TempDir()})
		path := filepath.Join(ledger.log.Base, upstreamPlan)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, plan, 0o600))
		shown, _, err := ledger.Read()
		if fault.CodeOf(err) == fault.InvalidInput {
			return
		}
		testenv.Must(t, err, ledger.log.Update(t.Context(), func(*transaction) error { return nil }), os.Remove(path))
		recorded, _, err := ledger.Read()
		var file struct {
			Goals []upstreamGoal `json:"goals"`
		}
		testenv.Must(t, err, jsondoc.UnmarshalFile(plan, &file))
		same := func(a, b Goal) bool { return a.ID == b.ID && a.Status == b.Status }
		if got := recorded.Goals(); len(got) != len(file.Goals) || !slices.EqualFunc(got, shown.Goals(), same) {
			t.Errorf("of %d goals, %v were shown and %v recorded", len(file.Goals), shown.Goals(), got)
		}
	})
}
