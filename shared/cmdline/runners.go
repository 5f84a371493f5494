package cmdline

import "slices"

// Runners returns the calls of a script whose output may be condensed: tests, builds,
// linters, installs and CI logs that end by themselves and print for the reader. Putting
// a wrapper before such a call changes nothing but what it prints.
func Runners(script string, project Project) []Call {
	calls, err := Calls(script)
	if err != nil {
		return nil
	}
	d := describer{tasks: project.Tasks}
	var runners []Call
	for i, commands := range d.calls(calls, surroundings{Place: Place{Output: Shown}, dir: project.Dir}) {
		if calls[i].Output == Shown && canCondense(commands) {
			runners = append(runners, calls[i])
		}
	}
	return runners
}

// canCondense reports whether the commands behind one call print nothing but runners' logs.
func canCondense(commands []Command) bool {
	isRunner := func(c Command) bool { return c.Kind.IsRunner() && c.Output == Shown && !c.Verbatim }
	objects := func(c Command) bool {
		prints := c.Kind != Setup && c.Output == Shown
		return c.Endless || c.Background || c.unwrappable || (prints && !isRunner(c))
	}
	return slices.ContainsFunc(commands, isRunner) && !slices.ContainsFunc(commands, objects)
}
