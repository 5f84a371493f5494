package source

import "time"

// coarsestClock is the longest time within which a file system may give two
// writes the same time.
const coarsestClock = 2 * time.Second

// Stamp tells one state of a file from another without reading it.
type Stamp struct {
	size              int64
	modified, changed int64 // in nanoseconds; no program can set the second
}

// SettledBy reports whether the file had been at rest for so long at a moment
// that any write after it is sure to change the stamp.
func (s Stamp) SettledBy(moment time.Time) bool {
	age := moment.Sub(time.Unix(0, s.changed))
	if s.changed%int64(time.Millisecond) != 0 { // a clock that ticks with the kernel
		return age > 50*time.Millisecond
	}
	return age > coarsestClock
}
