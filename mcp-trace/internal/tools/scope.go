package tools

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"omx/mcp-trace/internal/history"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/project"
)

// Where holds the parameters that all trace tools share.
type Where struct {
	Scope     string `json:"scope" enum:"session,project"`
	SessionID string `json:"session_id"`
	Since     string `json:"since" desc:"A time, or an age such as 2h or 7d"`
	Until     string `json:"until"`
}

// resolve turns the parameters into a scope. Without any, that is the calling
// session if preferSession and there is one, and otherwise the project.
func (w Where) resolve(call *mcpserver.Call, preferSession bool) (history.Scope, error) {
	return w.resolveIn(time.UTC, call, preferSession)
}

// Period holds the parameters of the commands about money, whose days are local ones.
type Period struct {
	Since       string `json:"since" desc:"today, week, month, a date or time, or an age such as 7d"`
	Until       string `json:"until" desc:"The same; what happened at or after it is left out"`
	SessionID   string `json:"session_id" desc:"One session, with its subagents and workers"`
	AllProjects bool   `json:"all_projects" desc:"Every project's sessions"`
}

func (p Period) resolve(call *mcpserver.Call) (history.Scope, error) {
	scope, err := Where{SessionID: p.SessionID, Since: p.Since, Until: p.Until}.resolveIn(time.Local, call, false)
	scope.AllProjects = p.AllProjects
	return scope, err
}

func (w Where) resolveIn(zone *time.Location, call *mcpserver.Call, preferSession bool) (scope history.Scope, err error) {
	scope.Progress = call.Progress
	scope.Project, err = call.Project()
	if err != nil {
		return scope, err
	}
	own, err := project.Find(cmp.Or(call.Caller.Dir, "."))
	if err != nil {
		return scope, err
	}
	elsewhere := !project.Contains(own.Root, scope.Project.Root)
	if elsewhere && !call.CommandLine && call.Caller.SessionID != "" && !project.RootsSet() {
		return scope, fault.New(fault.NotAllowed, "other projects' sessions are open only to the command line; leave out %s", mcpserver.WorkDirParam)
	}

	switch {
	case w.Scope == "project" && w.SessionID != "":
		return scope, fault.New(fault.InvalidInput, `give session_id or scope "project", not both`)
	case w.SessionID != "":
		scope.Session = w.SessionID
	case w.Scope == "session" && call.Caller.SessionID == "":
		return scope, fault.New(fault.InvalidInput, "there is no calling session; give session_id")
	case w.Scope == "session", w.Scope == "" && preferSession && !elsewhere:
		scope.Session = call.Caller.SessionID
	}
	if scope.Session != "" {
		if err := project.CheckName("session_id", scope.Session); err != nil {
			return scope, err
		}
		scope.OwnSession = scope.Session == call.Caller.SessionID
	}
	scope.Since, err = parseMoment("since", w.Since, zone)
	if err != nil {
		return scope, err
	}
	scope.Until, err = parseMoment("until", w.Until, zone)
	return scope, err
}

func parseMoment(name, text string, zone *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "":
		return time.Time{}, nil
	case "today":
		return history.DayOf(time.Now()), nil
	case "week":
		return history.WeekOf(time.Now()), nil
	case "month":
		return history.MonthOf(time.Now()), nil
	}
	if at, ok := eventlog.ParseTime(text, zone); ok {
		return at, nil
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Now().AddDate(0, 0, -int(days)), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	return time.Time{}, fault.New(fault.InvalidInput, "%s must be today, week, month, an ISO 8601 date or time, or an age such as 30m, 2h or 7d, not %.40q", name, text)
}

// count checks a parameter that says how many to return.
func count(name string, value *int, otherwise int) (int, error) {
	if value == nil {
		return otherwise, nil
	}
	if *value < 1 {
		return 0, fault.New(fault.InvalidInput, "%s must be at least 1; leave it out for the default", name)
	}
	return *value, nil
}
