package activity

import (
	"regexp"
	"strings"
	"time"

	"omx/shared/codex/rollout"
)

// IsUsageLimit reports whether a message says that an allowance is used up.
func IsUsageLimit(message string) bool {
	message = strings.ToLower(message)
	for _, phrase := range []string{"hit your usage limit", "hit your limit", "usage limit reached", "usage limit has been reached"} {
		if strings.Contains(message, phrase) {
			return true
		}
	}
	return false
}

// resetTime returns when the limit ends that refused a request at a time, or zero if
// nothing says. The message has it to the minute, and a window that is used up to the second.
func resetTime(message string, refused time.Time, windows []rollout.Window) time.Time {
	stated := statedTime(message, refused)
	var latest time.Time
	for _, window := range windows {
		if window.UsedPercent >= 100 && window.Resets.After(latest) {
			latest = window.Resets
		}
	}
	if stated.IsZero() || latest.Truncate(time.Minute).Equal(stated) {
		return latest
	}
	return stated
}

// statedTime reads "try again at 7:46 PM" and "try again at Jan 10th, 2027 9:47 AM", in local time.
func statedTime(message string, refused time.Time) time.Time {
	found := regexp.MustCompile(`(?i)try again at (?:(\w{3} \d+)\w*, (\d{4}) )?(\d+:\d\d [AP]M)`).FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	day := found[1] + " " + found[2]
	if found[1] == "" {
		day = refused.Local().Format("Jan 2 2006")
	}
	stated, _ := time.ParseInLocation("Jan 2 2006 3:04 PM", day+" "+found[3], time.Local) // zero if it is no time
	return stated
}
