package sparkshell

import (
	"hash/fnv"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omx/shared/project"
	"omx/shared/userdir"
)

// Folders below a home. Their names carry the version of the format.
const (
	// Logs holds a folder for each project, named by ProjectKey, with files named ID.log.
	Logs = "sparkshell/v2"
	// Version1 holds savings and panes, and the logs that earlier releases wrote.
	// It is also found in a project's .omx.
	Version1 = "sparkshell/v1"
	// Savings holds a project's counts in its .omx, in files named DATE.jsonl.
	Savings = Version1 + "/savings"
)

// Saving is one line of a savings file: a digest or, without a family, a --show. Sizes are in bytes.
type Saving struct {
	ID      string `json:"id"`
	Family  string `json:"family,omitempty"`
	Output  int64  `json:"output,omitzero"`
	Printed int64  `json:"printed"`
}

// Homes lists the folders outside any project in which sparkshell stores things,
// the preferred one first. Codex's sandbox can write only the temp folders.
func Homes() []string {
	if cache, err := userdir.Cache(""); err == nil {
		return append([]string{cache}, TempHomes()...)
	}
	return TempHomes()
}

// TempHomes lists the homes that lie in a temp folder.
func TempHomes() []string {
	user := os.Geteuid()
	if user < 0 { // Windows, where each user has a temp folder of their own
		return []string{filepath.Join(os.TempDir(), "omx")}
	}
	name := "omx-" + strconv.Itoa(user)
	return slices.Compact([]string{filepath.Join(os.TempDir(), name), filepath.Join("/tmp", name)})
}

// ProjectKey stands for the project at root in the name of a folder.
func ProjectKey(root string) string {
	sum := fnv.New64a()
	sum.Write([]byte(root))
	return strconv.FormatUint(sum.Sum64(), 16)
}

// SavingsOutside names the folder below a home for the counts that could not go into a project.
func SavingsOutside(projectKey string) string { return Savings + "-" + projectKey }

// LogFolders lists every folder that may hold the output of commands that ran in the project
// at root, as files named ID.log. In earlier releases, all projects shared the temp folder's.
func LogFolders(root string) []string {
	return slices.Concat(
		below(Homes(), path.Join(Logs, ProjectKey(root))),
		below([]string{project.Project{Root: root}.DataPath()}, Version1),
		below(TempHomes(), Version1),
	)
}

// SavingsFolders lists every folder that may hold the savings of the project at root.
func SavingsFolders(root string) []string {
	return slices.Concat(
		below([]string{project.Project{Root: root}.DataPath()}, Savings),
		below(TempHomes(), SavingsOutside(ProjectKey(root))),
	)
}

func below(homes []string, name string) []string {
	folders := make([]string, len(homes))
	for i, home := range homes {
		folders[i] = filepath.Join(home, filepath.FromSlash(name))
	}
	return folders
}

// StillRunning starts the notice that names a log before its digest does.
const StillRunning = "still running after "

// LogID returns the id of the first stored output that text names, or "".
// text is what sparkshell printed, or a command line with --show.
func LogID(text string) string {
	const idLength = 6
	for line := range strings.Lines(text) {
		before, after, _ := strings.Cut(line, " --show ")
		id := after[:len(after)-len(strings.TrimLeft(after, "0123456789abcdef"))]
		if len(id) == idLength && strings.Contains(before, "sparkshell") {
			return id
		}
	}
	return ""
}
