package api

import (
	"slices"
	"testing"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/runtimecore/store"
	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

// No input lets a worker lead, set a check or act as another, and none breaks the board.
func FuzzCall(f *testing.F) {
	const worker = "worker-1"
	all := operations()
	values := jsondoc.AsObject([]byte(`{"worker":"worker-1","task_id":"1","blocked_by":["2"],"to":"failed","from_worker":"worker-1",` +
		`"to_worker":"worker-2","status":"approved","pid":1,"turn_count":1,"alive":true,"index":1,"snapshot":{},"type":"task_completed"}`))
	for i, op := range all {
		input := new(jsondoc.Object)
		for _, field := range op.fields() {
			if value := values.Get(field.name); value != nil {
				input.Set(field.name, value)
			} else if field.required {
				input.SetText(field.name, "x")
			}
		}
		if _, err := Parse(op.name, input, team.Leader); err != nil {
			f.Errorf("%s refused %s: %v", op.name, input.Value(), err)
		}
		f.Add(uint8(i), i%2 == 0, string(input.Value()))
		input.SetText("checks", "x")
		if _, err := Parse(op.name, input, team.Leader); err == nil {
			f.Errorf("%s took an input that it does not have", op.name)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, leads bool, text string) {
		input, err := jsondoc.Parse([]byte(text))
		if err != nil {
			return
		}
		op, actor := all[int(which)%len(all)], worker
		if leads {
			actor = team.Leader
		}
		request, err := Parse(op.name, input, actor)
		if err != nil {
			return
		}
		actsAsAnother := slices.ContainsFunc(op.fields(), func(f field) bool { return f.self && request.raw.Text(f.name) != worker })
		onlyForLeader := op.kind == Leads || op.kind == Controls || request.Check() != ""
		if !leads && (onlyForLeader || actsAsAnother) {
			t.Fatalf("%s was admitted to %s with %s", worker, op.name, request.Raw())
		}
		if op.run == nil {
			return
		}
		tx, plan := store.Scratch(team.Machine(), time.Now()), team.Plan{Subject: "s", Description: "d"}
		created := team.TeamCreated{Agents: []string{"a", "a"}, Limits: team.Limits{Attempts: 2, Restarts: 1, ClaimSeconds: 60}}
		testenv.Must(t, team.Create(tx, created, []team.Plan{plan, plan}))
		if answer, err := Answer(Call{Request: request, Launch: job.Launch{ID: "omx-00000000"}, Tx: tx}.Run()); err == nil && answer.Kind() != '{' {
			t.Errorf("%s answered %s", op.name, answer)
		}
		if counts := tx.State.Board().Counts(); counts.Total < 2 || counts.Completed > 0 {
			t.Errorf("after %s, with no claim, the tasks are %+v", op.name, counts)
		}
	})
}
