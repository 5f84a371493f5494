package eventlog

import "time"

// FormatTime spells a time as all our files do: in UTC, with milliseconds.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// ParseTime reads an ISO 8601 date or time as other programs and people spell it.
// One that names no zone is in zone.
func ParseTime(text string, zone *time.Location) (time.Time, bool) {
	const date = len(time.DateOnly)
	if len(text) < date || text[4] != '-' {
		return time.Time{}, false
	}
	if len(text) > date && text[date] != 'T' {
		text = text[:date] + "T" + text[date+1:]
	}
	layouts := [...]string{
		time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700",
		"2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly,
	}
	for _, layout := range layouts {
		if parsed, err := time.ParseInLocation(layout, text, zone); err == nil && CanFormat(parsed) {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// CanFormat reports whether FormatTime can spell a time, whose year needs four digits in UTC.
func CanFormat(t time.Time) bool {
	year := t.UTC().Year()
	return 0 <= year && year <= 9999
}
