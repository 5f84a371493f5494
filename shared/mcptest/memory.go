package mcptest

import (
	"fmt"
	"os"
	"strings"
)

// Memory returns a size from the server's /proc status, such as VmRSS or VmHWM,
// in bytes. It skips the test on a system that has none.
func (c *Client) Memory(field string) int64 {
	c.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.Cmd.Process.Pid))
	if err != nil {
		c.t.Skip("no /proc here:", err)
	}
	_, value, _ := strings.Cut(string(status), field+":")
	var kilobytes int64
	if _, err := fmt.Sscan(value, &kilobytes); err != nil {
		c.t.Fatalf("reading %s: %v", field, err)
	}
	return kilobytes << 10
}
