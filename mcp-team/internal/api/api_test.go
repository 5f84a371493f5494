package api

import (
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
	for i := range all {
		f.Add(uint8(i), i%2 == 0, `{"worker":"worker-1","task_id":"1","subject":"s","description":"d","blocked_by":["2"],"to":"failed",`+
			`"claim_token":"t","from_worker":"worker-1","to_worker":"worker-2","body":"b","content":"c","message_id":"1","status":"approved",`+
			`"reviewer":"r","decision_reason":"d","requested_by":"r","pid":1,"turn_count":1,"alive":true,"index":1,"role":"r","snapshot":{},"type":"task_completed"}`)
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
		self := map[string]string{"": worker, "worker": request.Worker, "from_worker": request.FromWorker}[op.self]
		if !leads && (op.kind == Leads || op.kind == Cleans || request.Check != "" || self != worker) {
			t.Fatalf("%s was admitted to %s as %q, with the check %q", worker, op.name, self, request.Check)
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
