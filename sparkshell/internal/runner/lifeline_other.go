//go:build unix && !linux

package runner

// lifeline exists only on Linux. Elsewhere the command stays in our process
// group, where a SIGKILL for the group still finds it.
type lifeline struct{}

func newLifeline() *lifeline { return nil }

func (*lifeline) tie(int) {}

func (*lifeline) release() {}
