package checkout

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/shared/githead"
)

// Mark is where a checkout stood at one time. Taking it starts no process.
type Mark struct {
	Time    time.Time `json:"time"`
	Branch  string    `json:"branch,omitempty"`
	Commit  string    `json:"commit,omitempty"`
	LogSize int64     `json:"log_size,omitzero"` // of git's log of where HEAD has been
}

// Mark returns where the checkout stands now.
func (c Checkout) Mark() Mark {
	const longestLine = 4 << 10
	mark := Mark{Time: time.Now().UTC()}
	if !c.Exists() {
		return mark
	}
	mark.Branch, mark.LogSize = c.gitDir.Branch(), c.gitDir.LogSize()
	if moves := c.gitDir.Moves(mark.LogSize - longestLine); len(moves) > 0 {
		mark.Commit = moves[len(moves)-1].Commit
	}
	return mark
}

// Revisions returns HEAD, and the commit and the branch of the mark.
func (m Mark) Revisions() []string {
	return []string{"HEAD", cmp.Or(m.Commit, "HEAD"), cmp.Or(m.Branch, "HEAD")}
}

// Rewrote reports whether git, and not a person, was the last to write the file since
// the mark. asCommitted says whether the file is the same as in HEAD.
func (c Checkout) Rewrote(path string, since Mark, asCommitted bool) bool {
	const sameCommand = 2 * time.Second // git's log has whole seconds
	file, err := os.Stat(path)
	if err != nil || !c.Exists() {
		return false
	}
	if link, err := os.Lstat(filepath.Join(c.Top, ".git")); err == nil && !link.IsDir() && link.ModTime().After(since.Time) {
		return true // a new worktree has taken the path of a removed one
	}
	moves := c.gitDir.Moves(since.LogSize)
	isCommit := func(m githead.Move) bool { return strings.HasPrefix(m.Reason, "commit") }
	isReset := func(m githead.Move) bool { return strings.HasPrefix(m.Reason, "reset:") } // a stash resets too
	wroteIt := func(m githead.Move) bool { return !isCommit(m) && file.ModTime().Sub(m.Time).Abs() <= sameCommand }
	if slices.ContainsFunc(moves, isReset) && slices.ContainsFunc(moves, wroteIt) {
		return true
	}
	// "git restore" leaves nothing in the log, but writes the index just after the file.
	index, err := c.statIndex()
	if err != nil || !asCommitted || slices.ContainsFunc(moves, isCommit) {
		return false
	}
	delay := index.ModTime().Sub(file.ModTime())
	return delay >= 0 && delay < sameCommand
}

// Stamp changes whenever git changes the checkout's files or its commit.
func (c Checkout) Stamp() string {
	var written time.Time
	if index, err := c.statIndex(); err == nil {
		written = index.ModTime()
	}
	return fmt.Sprint(written.UnixNano(), "-", c.gitDir.LogSize())
}

// IndexSize returns the size of git's index, which grows with the number of files.
func (c Checkout) IndexSize() int64 {
	if info, err := c.statIndex(); err == nil {
		return info.Size()
	}
	return 0
}

func (c Checkout) statIndex() (os.FileInfo, error) {
	return os.Stat(filepath.Join(string(c.gitDir), "index"))
}
