//go:build !linux

package watch

type notifier struct{}

func newNotifier() *notifier { return nil }

func (*notifier) add(string) bool { return false }

func (*notifier) drain() (touched []string, needsScan bool) { return nil, true }

func (*notifier) close() {}
