package codex

// Denial is something that Codex's sandbox refuses, as programs report it.
type Denial struct {
	// Words are in lower case. A line with any of them reports the denial.
	Words []string
	// Write and Network say what may have been refused.
	Write, Network bool
}

// Denials lists the denials, the most specific one first.
func Denials() []Denial {
	return []Denial{
		{Network: true, Words: []string{
			"socket: operation not permitted", "connect: operation not permitted", "bind: operation not permitted",
			"listen eperm", "connect eperm", "socketexception: operation not permitted", "network is unreachable",
			"could not resolve host", "couldn't resolve host", "failure in name resolution", "eai_again", "unknownhostexception",
		}},
		{Write: true, Words: []string{"read-only file system"}},
		{Write: true, Network: true, Words: []string{"operation not permitted"}},
	}
}
