package history

import "time"

// DayOf returns the start of a time's day, in the time's zone.
func DayOf(at time.Time) time.Time { return startOf(at, at.Day()) }

// WeekOf returns the start of the Monday of a time's week.
func WeekOf(at time.Time) time.Time { return startOf(at, at.Day()-(int(at.Weekday())+6)%7) }

// MonthOf returns the start of a time's month.
func MonthOf(at time.Time) time.Time { return startOf(at, 1) }

func startOf(at time.Time, day int) time.Time {
	start := time.Date(at.Year(), at.Month(), day, 0, 0, 0, 0, at.Location())
	if start.Hour() == 23 { // summer time began at that midnight
		return start.Add(time.Hour)
	}
	return start
}
