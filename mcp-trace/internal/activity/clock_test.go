package activity

import "testing"

func FuzzClock(f *testing.F) {
	for _, next := range []string{"04:59.999Z", "04:60.000Z", "05:00.000Z", "04:0x.000Z", "04:07Z", "04:07.0001", "04:07.000+02:00"} {
		f.Add("2027-01-02T03:04:05.678Z", "2027-01-02T03:"+next)
	}
	f.Add("2027-13-02T03:04:05.678Z", "2027-13-02T03:04:06.000Z")
	f.Fuzz(func(t *testing.T, first, second string) {
		var clock Clock
		for _, text := range []string{first, second, first} {
			want, wantOK := Millis(text)
			if got, ok := clock.Millis(text); got != want || ok != wantOK {
				t.Errorf("%q reads as %d, %v; want %d, %v", text, got, ok, want, wantOK)
			}
		}
	})
}
