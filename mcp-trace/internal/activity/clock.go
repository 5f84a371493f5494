package activity

// Clock is Millis for one log, where most lines share their minute with the line
// before. The zero value is ready.
type Clock struct {
	minute []byte // as it was spelled
	start  int64
}

// Millis returns what the function Millis does.
func (c *Clock) Millis(text string) (int64, bool) {
	const seconds = len("2006-01-02T15:04:")
	if len(text) != seconds+len("05.000Z") || text[seconds+2] != '.' || text[seconds+6] != 'Z' {
		return Millis(text)
	}
	var within int64
	for _, i := range [...]int{0, 1, 3, 4, 5} {
		digit := text[seconds+i] - '0'
		if digit > 9 {
			return Millis(text)
		}
		within = 10*within + int64(digit)
	}
	if within < 60_000 && text[:seconds] == string(c.minute) {
		return c.start + within, true
	}
	millis, ok := Millis(text)
	if ok {
		c.minute, c.start = append(c.minute[:0], text[:seconds]...), millis-within
	}
	return millis, ok
}
