package erase

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/safefile"
	"omx/shared/sparkshell"
	"omx/shared/userdir"
)

// SweepUserFolders is Sweep for all that omx keeps outside projects. It erases the secret
// from sparkshell's logs. Any other file there may be evidence that something depends on,
// so it is only named in the error.
func (s Secret) SweepUserFolders(ctx context.Context, dryRun bool) (paths []string, err error) {
	var failures []error
	for _, home := range sparkshell.Homes() {
		found, err := s.sweepFolder(ctx, filepath.Join(home, path.Dir(sparkshell.Logs)), dryRun)
		paths, failures = append(paths, found...), append(failures, err)
	}
	for _, folder := range userFolders() {
		found, err := s.sweepFolder(ctx, folder, true)
		failures = append(failures, err)
		if dryRun {
			paths = append(paths, found...)
			continue
		}
		for _, file := range found {
			failures = append(failures, fault.New(fault.NotAllowed, "%s still holds the secret; %s", file, remedyFor(folder)))
		}
	}
	return paths, errors.Join(failures...)
}

func (s Secret) sweepFolder(ctx context.Context, folder string, dryRun bool) ([]string, error) {
	dir, err := safefile.Open(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s may still hold the secret: %w", folder, err)
	}
	defer dir.Close()
	return s.Sweep(ctx, dir, dryRun)
}

// userFolders lists whatever is in the state and cache folders, so that none is forgotten.
func userFolders() (folders []string) {
	const downloads = "native" // our own programs
	for _, find := range []func(string) (string, error){userdir.State, userdir.Cache} {
		root, _ := find("") // without a home, nothing was stored there
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			if entry.IsDir() && entry.Name() != downloads {
				folders = append(folders, filepath.Join(root, entry.Name()))
			}
		}
	}
	if home, err := codex.Home(); err == nil {
		folders = append(folders, filepath.Join(home, "omx-go")) // setup's backups
	}
	return folders
}

func remedyFor(folder string) string {
	switch filepath.Base(folder) {
	case "teams":
		return "it belongs to a team's record, so delete that team's folder once the team has ended"
	case "seals":
		return "it is the seal of a goal ledger, which `omx goal recover --forget` deletes"
	case "memory":
		return "it is the backup of another project's memory, so purge there too, or delete it"
	}
	return "delete it if you can do without it"
}
