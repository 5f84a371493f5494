package goal

import (
	"cmp"
	"slices"
	"strings"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
	"omx/shared/fault"
)

// Goals returns all goals, in the order of their numbers.
func (s *State) Goals() []Goal {
	var goals []Goal
	for _, goal := range s.goals.All() {
		goals = append(goals, goal)
	}
	slices.SortStableFunc(goals, func(a, b Goal) int { return cmp.Compare(numberOf(a.ID), numberOf(b.ID)) })
	return goals
}

// Find returns the goal with an id, which may be cut to its number, as in G001.
func (s *State) Find(id string) (Goal, error) {
	if goal, found := s.goals.Get(id); found {
		return goal, nil
	}
	short := numberOf(id) > 0 && !strings.Contains(id, "-")
	for _, goal := range s.goals.All() {
		if strings.EqualFold(goal.ID, id) || (short && numberOf(goal.ID) == numberOf(id)) {
			return goal, nil
		}
	}
	return Goal{}, fault.New(fault.NotFound, "there is no goal %.80q; `%s` lists them", id, Suggest("status"))
}

// actor is who gives a command.
type actor struct {
	session string // empty for a person
	seals   bool   // it is a person, and can write the seal
}

// unknownSession stands for whoever changes a sealed goal without Codex's variables
// and without being able to write the seal, as a command in the sandbox can.
const unknownSession = "unknown"

// sessionFor returns the session to record for a change to what a goal asks for.
func (a actor) sessionFor(goal Goal) string {
	if goal.Sealed && !a.seals {
		return cmp.Or(a.session, unknownSession)
	}
	return a.session
}

// Command is a request to change one goal. Its events depend on nothing but the state.
type Command interface {
	decide(s *State, by actor) ([]store.Event, error)
}

// Add makes a pending goal.
type Add struct {
	Title, Objective string
	Checks, Protect  []string

	baseline string
}

// Amend changes a goal's wording or checks. Nil leaves a part as it is.
type Amend struct {
	ID, Reason       string
	Title, Objective *string
	Checks, Protect  *[]string

	baseline string // set if the goal gets another
}

// Move takes a goal to InProgress, Blocked, Failed or Abandoned. Starting needs
// no reason, and without an id it takes the first pending goal.
type Move struct {
	ID     string
	To     Status
	Reason string
}

// Finish asks to complete a goal. Ledger.Complete runs the checks for it.
type Finish struct {
	ID                 string
	Verdict            Verdict
	Blockers           []string
	Evidence, ProofGap string

	run *Run
}

// rerun records another run of a complete goal's checks.
type rerun struct {
	id  string
	run Run
}

func (c Add) decide(s *State, by actor) ([]store.Event, error) {
	added, err := c.event(newID(s.plan.Get().Highest+1, c.Title))
	added.Sealed, added.Session = by.seals, by.session
	return []store.Event{added}, err
}

func (c Add) event(id string) (GoalAdded, error) {
	err := cmp.Or(required("--title", c.Title, maxTitle), optional("--objective", c.Objective, maxText),
		each("--check", c.Checks), each("--protect", c.Protect))
	return GoalAdded{
		ID: id, Title: strings.TrimSpace(c.Title), Objective: c.Objective,
		Checks: c.Checks, ChecksHash: hashChecks(c.Checks), Protect: c.Protect, Baseline: c.baseline,
	}, err
}

func (c Amend) decide(s *State, by actor) ([]store.Event, error) {
	goal, err := s.Find(c.ID)
	if err = cmp.Or(err, required("--reason", c.Reason, maxText)); err != nil {
		return nil, err
	}
	if goal.Status == Abandoned {
		return nil, engine.Refuse("%s is abandoned; add a new goal", goal.ID)
	}
	amended, err := c.appliedTo(goal).event(goal.ID)
	if err != nil {
		return nil, err
	}
	sameWords := amended.Title == goal.Title && amended.Objective == goal.Objective
	if sameWords && amended.ChecksHash == goal.ChecksHash && slices.Equal(amended.Protect, goal.Protect) {
		return nil, fault.New(fault.InvalidInput, "nothing would change; give another --check, --protect, --title or --objective, or --no-checks")
	}
	amended.Sealed, amended.Session = goal.Sealed, by.sessionFor(goal)
	if goal.Sealed && !by.seals {
		return []store.Event{AmendmentRefused{amended, c.Reason}}, nil
	}
	return []store.Event{GoalAmended{amended, c.Reason}}, nil
}

func (c Amend) appliedTo(goal Goal) Add {
	return Add{
		Title: *cmp.Or(c.Title, &goal.Title), Objective: *cmp.Or(c.Objective, &goal.Objective),
		Checks: *cmp.Or(c.Checks, &goal.Checks), Protect: *cmp.Or(c.Protect, &goal.Protect),
		baseline: cmp.Or(c.baseline, goal.Baseline),
	}
}

func (c Move) decide(s *State, by actor) ([]store.Event, error) {
	goal, err := c.subject(s)
	if err = cmp.Or(err, optional("--reason", c.Reason, maxText)); err != nil {
		return nil, err
	}
	// A person has the last word on a sealed goal, and a claim without proof can be withdrawn.
	overrules := goal.AbandonedByAgent() && by.seals && (c.To == InProgress || c.To == Abandoned)
	withdraws := goal.Status == Complete && c.To == Abandoned && !goal.hasProof()
	moved := GoalStarted{goal.ID, c.Reason, by.session}
	switch {
	case overrules || withdraws:
	case !goal.Open():
		return nil, engine.Refuse("%s is %s, and cannot become %s; add a new goal", goal.ID, goal.Status, c.To)
	case c.To == InProgress && by.session != "" && !goal.InvolvementOf(by.session).Started:
		// A session takes up a goal that someone else has started.
	case goal.Status == c.To && c.To != Blocked:
		return nil, engine.Refuse("%s is already %s", goal.ID, goal.Status)
	}
	if c.To == InProgress {
		return []store.Event{moved}, nil
	}
	events := map[Status]store.Event{
		Blocked:   GoalBlocked(moved),
		Failed:    GoalFailed(moved),
		Abandoned: GoalAbandoned{goal.ID, c.Reason, by.sessionFor(goal)},
	}
	return []store.Event{events[c.To]}, required("--reason", c.Reason, maxText)
}

func (c Move) subject(s *State) (Goal, error) {
	if c.ID != "" || c.To != InProgress {
		return s.Find(c.ID)
	}
	for _, goal := range s.Goals() {
		if goal.Status == Pending {
			return goal, nil
		}
	}
	return Goal{}, fault.New(fault.NotFound, "no goal is pending; name one, or add one")
}

// subject returns the goal if nothing but its checks and this review can still
// stand in the way of completing it.
func (c Finish) subject(s *State) (Goal, error) {
	goal, err := s.Find(c.ID)
	err = cmp.Or(err, optional("--evidence", c.Evidence, maxText), optional("--proof-gap", c.ProofGap, maxText), each("--blocker", c.Blockers))
	blockers := strings.Join(goal.Blockers, "; ")
	switch {
	case err != nil:
	case goal.Status == Complete:
		err = engine.Refuse("%s is already complete; `%s` runs its checks again", goal.ID, Suggest("verify --rerun "+goal.ID))
	case goal.Status == Abandoned:
		err = engine.Refuse("%s is abandoned; add a new goal", goal.ID)
	case goal.Status == Failed:
		err = engine.Refuse("%s has failed; `%s` begins another attempt", goal.ID, Suggest("start "+goal.ID))
	case goal.Status == Blocked:
		err = engine.Refuse("%s has an open blocker: %.300q; once that is settled, `%s` closes it",
			goal.ID, blockers, Suggest("start "+goal.ID))
	case goal.Status == ReviewBlocked && c.Verdict != Approve && len(c.objections()) == 0:
		err = engine.Refuse("%s has an open blocker from its review: %.300q; --verdict approve or `%s` closes it",
			goal.ID, blockers, Suggest("start "+goal.ID))
	case len(goal.Checks) == 0 && strings.TrimSpace(c.ProofGap) == "" && len(c.objections()) == 0:
		err = engine.Refuse("%s has no checks; say why there is no proof with --proof-gap, or add some with `%s`",
			goal.ID, Suggest("amend "+goal.ID+" --check COMMAND --reason WHY"))
	}
	return goal, err
}

func (c Finish) objections() []string {
	if c.Verdict == RequestChanges && len(c.Blockers) == 0 {
		return []string{"the reviewer requested changes"}
	}
	return c.Blockers
}

// A refused completion gives events too: all but the last.
func (c Finish) decide(s *State, by actor) ([]store.Event, error) {
	goal, err := c.subject(s)
	if err != nil {
		return nil, err
	}
	var events []store.Event
	passed := true
	if goal.IsCheckable() || c.run != nil {
		if c.run == nil || c.run.ChecksHash != goal.ChecksHash {
			return nil, amendedMeanwhile(goal)
		}
		events = append(events, ChecksRan{goal.ID, *c.run, by.session})
		passed = c.run.Passed()
	}
	objections := c.objections()
	if c.Verdict != "" || len(objections) > 0 {
		events = append(events, GoalReviewed{goal.ID, c.Verdict, objections, by.session})
	}
	if passed && len(objections) == 0 {
		events = append(events, GoalCompleted{goal.ID, c.Evidence, c.ProofGap, by.session})
	}
	return events, nil
}

func (c rerun) decide(s *State, by actor) ([]store.Event, error) {
	goal, err := s.Find(c.id)
	if err == nil && c.run.ChecksHash != goal.ChecksHash {
		err = amendedMeanwhile(goal)
	}
	return []store.Event{ChecksRan{goal.ID, c.run, by.session}}, err
}

func amendedMeanwhile(goal Goal) error {
	return engine.Refuse("%s was amended while its checks ran; try again", goal.ID)
}
