package runner

// interrupt makes copyTo stop waiting. Pipes have no deadlines here, but
// closing one cancels its read.
func (p *pipe) interrupt() {
	p.read.Close()
}

// readRest reports that a writer remains: only interrupt ends a read early.
func (p *pipe) readRest(func([]byte)) (held bool) {
	return true
}

// handOver does nothing, since a write to a closed pipe kills no process here.
func (p *pipe) handOver() {}
