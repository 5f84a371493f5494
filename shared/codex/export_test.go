package codex

// WrapOn is Wrap as it works on another system.
func (s Sandbox) WrapOn(system, dir string, argv []string) ([]string, error) {
	return s.wrapOn(system, dir, argv, nil)
}
