package handover

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"omx/shared/codex/rollout"
	"omx/shared/githead"
	"omx/shared/page"
	"omx/shared/project"
)

// How far the search for the last session goes.
const (
	mostDays = 14
	mostLogs = 300
	// lastWork is how much of that session's log is read.
	lastWork = 4 << 20
)

// earlier is another session's log.
type earlier struct {
	path    string
	id      string
	written time.Time
}

// AtStart returns one line on the last session on the same branch of the same checkout,
// or "" unless that ended unfinished.
func (s Session) AtStart() string {
	const roomForFiles = 150
	last, found := s.lastOnBranch()
	if !found {
		return ""
	}
	var facts []string
	if ending := endingOf(last.path); ending != "" {
		facts = append(facts, ending)
	}
	ended, _, _ := rollout.Skim(last.path, lastWork)
	if check, isLast := failingCheck(ended); isLast {
		facts = append(facts, "its last check failed: "+s.describeFailure(check))
	}
	if len(facts) == 0 {
		return ""
	}
	if files := changedFiles(ended); len(files) > 0 {
		facts = append(facts, "it changed "+s.listFiles(files, roomForFiles))
	}
	return fmt.Sprintf("The last session on this branch (%s, %s) ended unfinished: %s.",
		inert(last.id, 40), ago(last.written), strings.Join(facts, "; "))
}

// endingOf says how a log's last turn broke off, or returns "" if it came to its end.
func endingOf(path string) string {
	const cutOff = "its last turn has no end (Codex was killed, or is still open elsewhere)"
	for record, err := range rollout.Backward(path, lastWork) {
		if err != nil {
			return cutOff
		}
		turn, isTurn := record.Turn()
		switch {
		case !isTurn:
		case record.Kind == rollout.KindTurnStart:
			return cutOff
		case turn.Aborted:
			return "its last turn was interrupted"
		case turn.Error != "":
			return "its last turn ended in an error"
		default:
			return ""
		}
	}
	return ""
}

func (s Session) lastOnBranch() (earlier, bool) {
	top, isInGit := project.Checkout(s.Dir)
	sessions := s.sessionsIn(func(dir string) bool {
		dir = project.RealPrefix(dir)
		if !isInGit || !project.Contains(top, dir) {
			return dir == s.Dir
		}
		nearest, _ := project.GitTop(dir) // a worktree may lie inside its main checkout
		return nearest == top
	})
	if len(sessions) == 0 {
		return earlier{}, false
	}
	if !isInGit {
		return sessions[0], true
	}
	const recentMoves = 64 << 10
	head := githead.Of(top)
	branch, moves := head.Branch(), head.Moves(head.LogSize()-recentMoves)
	i := slices.IndexFunc(sessions, func(e earlier) bool { return finalBranch(e.path, moves) == branch })
	if i < 0 {
		return earlier{}, false
	}
	return sessions[i], true
}

// sessionsIn returns the other recent sessions that began in a folder that isHere accepts,
// the one that was active last first.
func (s Session) sessionsIn(isHere func(dir string) bool) (sessions []earlier) {
	var reader rollout.Reader
	verdicts := make(map[string]bool)
	for _, file := range rollout.Latest(mostDays, mostLogs) {
		head, err := reader.PeekHead(file.Path)
		if err != nil || head.Dir == "" || head.SessionID() != head.Thread || head.Thread == s.ID {
			continue
		}
		if _, isKnown := verdicts[head.Dir]; !isKnown {
			verdicts[head.Dir] = isHere(head.Dir)
		}
		if !verdicts[head.Dir] {
			continue
		}
		if info, err := os.Stat(file.Path); err == nil {
			sessions = append(sessions, earlier{file.Path, head.Thread, info.ModTime()})
		}
	}
	slices.SortStableFunc(sessions, func(a, b earlier) int { return b.written.Compare(a.written) })
	return sessions
}

// finalBranch returns the branch that a session ended on. Its log names only the one that it
// began on, so the checkout's own moves tell the rest.
func finalBranch(path string, moves []githead.Move) string {
	head, _ := rollout.ReadHead(path)
	end := head.Began
	for record, err := range rollout.Backward(path, lastWork) {
		if err == nil {
			end = record.Time()
		}
		break
	}
	branch := head.Branch
	for _, move := range moves {
		// A move is dated to the second, so one in the last second may have come after the end.
		isDuring := move.Time.After(head.Began) && move.Time.Before(end.Truncate(time.Second))
		if isDuring && move.SwitchedTo() != "" {
			branch = move.SwitchedTo()
		}
	}
	return branch
}

func ago(then time.Time) string {
	switch age := time.Since(then); {
	case age < 2*time.Hour:
		return page.Count(int(max(age.Minutes(), 1)), "minute") + " ago"
	case age < 48*time.Hour:
		return page.Count(int(age.Hours()), "hour") + " ago"
	default:
		return page.Count(int(age.Hours())/24, "day") + " ago"
	}
}
