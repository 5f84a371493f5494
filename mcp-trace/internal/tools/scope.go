package tools

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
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
func (w Where) resolve(call *mcpserver.Call, preferSession bool) (scope history.Scope, err error) {
	scope.Progress = call.Progress
	if scope.Project, err = call.Project(); err != nil {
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
	if scope.Since, err = parseMoment("since", w.Since); err != nil {
		return scope, err
	}
	scope.Until, err = parseMoment("until", w.Until)
	return scope, err
}

func parseMoment(name, text string) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if millis, ok := activity.Millis(text); ok {
		return time.UnixMilli(millis), nil
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Now().AddDate(0, 0, -int(days)), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	return time.Time{}, fault.New(fault.InvalidInput, "%s must be an ISO 8601 date or time, or an age such as 30m, 2h or 7d, not %.40q", name, text)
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
