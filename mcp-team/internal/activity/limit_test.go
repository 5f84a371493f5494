package activity

import (
	"testing"
	"time"

	"omx/shared/codex/rollout"
)

func TestResetTime(t *testing.T) {
	at := func(day, hour, minute, second int) time.Time {
		return time.Date(2027, 1, day, hour, minute, second, 0, time.Local)
	}
	windows := []rollout.Window{{UsedPercent: 100, Resets: at(5, 19, 46, 25)}, {UsedPercent: 40, Resets: at(9, 0, 0, 0)}}
	for _, c := range []struct {
		message string
		windows []rollout.Window
		want    time.Time
	}{
		{"… or try again at 7:46 PM.", nil, at(5, 19, 46, 0)},
		{"Try again at 7:46 PM.", windows, at(5, 19, 46, 25)},
		{"… or try again at Jan 10th, 2027 9:47 AM.", windows, at(10, 9, 47, 0)},
		{"… or try again later.", windows, at(5, 19, 46, 25)},
		{"… or try again later.", windows[1:], time.Time{}},
	} {
		if got := resetTime(c.message, at(5, 18, 40, 0), c.windows); !got.Equal(c.want) {
			t.Errorf("%s: got %v, want %v", c.message, got, c.want)
		}
	}
}
