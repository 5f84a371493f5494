package afteredit

import (
	"bytes"
	"fmt"
	"os"
)

// describeProcess reads "PID (NAME) STATE PARENT …".
func describeProcess(pid int) (name string, parent int, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", 0, err
	}
	nameEnd := bytes.LastIndexByte(stat, ')')
	var state string
	_, err = fmt.Sscan(string(stat[nameEnd+1:]), &state, &parent)
	return string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd]), parent, err
}
