//go:build !linux

package proc

// Lifeline has the kernel kill a process group when this process dies. Only
// Linux offers one.
type Lifeline struct{}

// NewLifeline returns nil.
func NewLifeline() *Lifeline { return nil }

// Tie does nothing.
func (*Lifeline) Tie(int) {}

// Release does nothing.
func (*Lifeline) Release() {}
