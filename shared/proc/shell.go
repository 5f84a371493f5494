package proc

import (
	"os/exec"
	"runtime"
)

// ShellCommand returns the command line that runs script: with bash, or /bin/sh
// without it, and with PowerShell on Windows. No profile is read, so the script
// sees the caller's PATH.
func ShellCommand(script string) []string {
	preferred, standard, options := "bash", "/bin/sh", []string{"-c", "--"}
	if runtime.GOOS == "windows" {
		preferred, standard, options = "pwsh", "powershell", []string{"-NoProfile", "-Command"}
	}
	if _, err := exec.LookPath(preferred); err != nil {
		preferred = standard
	}
	return append(append([]string{preferred}, options...), script)
}
