package control

import "os"

// endGroups has nothing to do: without tmux there were no panes.
func endGroups([]*os.Process) {}
