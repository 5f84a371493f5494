package status

import "time"

const (
	searchEvery = time.Second
	// After a search, the next one waits restFactor times as long as that one took.
	// A search reads all kept output, and holds up the command's writes meanwhile.
	restFactor = 50
)

// failureSearch looks for the first failure of a run, at a small cost to it.
type failureSearch struct {
	run      Run
	found    string
	searched int64 // bytes of output at the last search
	next     time.Time
}

func newFailureSearch(run Run) *failureSearch {
	return &failureSearch{run: run, next: time.Now().Add(searchEvery)}
}

// look returns the first failure, or "" if none has been found yet.
func (s *failureSearch) look() string {
	size, started := s.run.Progress().Bytes, time.Now()
	if s.found != "" || size == s.searched || started.Before(s.next) {
		return s.found
	}
	s.found, s.searched = s.run.FirstFailure(), size
	s.next = time.Now().Add(restFactor * time.Since(started))
	return s.found
}
