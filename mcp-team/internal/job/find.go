package job

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/fault"
	"omx/shared/proc"
	"omx/shared/project"
)

// The codes of a name that leads to no job, or to several.
const (
	CodeNoTeam    fault.Code = "team_not_found"
	CodeAmbiguous fault.Code = "ambiguous_team_name"
)

// CheckName refuses what cannot be a team's name. A job's id has the same form.
func CheckName(name string) error {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789-"
	if name == "" || len(name) > 30 || name[0] == '-' || strings.Trim(name, alphabet) != "" {
		return fault.New(fault.InvalidInput, "a team's name or job id has 1 to 30 of a-z, 0-9 and hyphens, and no hyphen first; %.40q is none", name)
	}
	return nil
}

// List returns the launch records in root that can be read, newest first.
func List(root string) ([]Launch, error) {
	entries, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var launches []Launch
	for _, entry := range slices.Backward(entries) {
		if launch, err := readLaunch(filepath.Join(root, entry.Name())); err == nil {
			launches = append(launches, launch)
		}
	}
	return launches, err
}

// Covers reports whether dir is in the project that the team works on.
func (l Launch) Covers(dir string) bool {
	if l.Repo != nil {
		return project.Contains(l.Repo.Top, dir)
	}
	return project.Contains(l.Dir, dir)
}

// Find opens the job with an id, or the newest with a name. Of the teams of that
// name, those of the project around dir come first.
func Find(idOrName, dir string) (*Job, error) {
	if err := CheckName(idOrName); err != nil {
		return nil, err
	}
	root, err := Root()
	if err != nil {
		return nil, err
	}
	if j, err := Open(filepath.Join(root, idOrName)); !errors.Is(err, fs.ErrNotExist) {
		return j, err
	}
	launches, err := List(root)
	if err != nil {
		return nil, err
	}
	launches = slices.DeleteFunc(launches, func(l Launch) bool { return l.Name != idOrName })
	if len(launches) == 0 {
		return nil, fault.New(CodeNoTeam, "there is no job or team %q; `%s list` shows this project's", idOrName, proc.Invocation())
	}
	if i := slices.IndexFunc(launches, func(l Launch) bool { return l.Covers(dir) }); i >= 0 {
		return Open(filepath.Join(root, launches[i].ID))
	}
	for _, other := range launches {
		if other.Dir != launches[0].Dir {
			return nil, fault.New(CodeAmbiguous, "several projects have a team %q; give its job id, such as %s in %s or %s in %s",
				idOrName, launches[0].ID, launches[0].Dir, other.ID, other.Dir)
		}
	}
	return Open(filepath.Join(root, launches[0].ID))
}
