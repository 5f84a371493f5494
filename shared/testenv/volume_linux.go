package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// CaseInsensitiveDir returns an empty folder on a volume that ignores letter case, as
// macOS's does. It mounts an exFAT image, so the test is skipped where that is not allowed.
func CaseInsensitiveDir(t testing.TB) string {
	t.Helper()
	for _, device := range []string{"/dev/fuse", "/dev/loop-control"} {
		file, err := os.OpenFile(device, os.O_RDWR, 0)
		if err != nil {
			t.Skip("cannot mount a volume:", err)
		}
		file.Close()
	}
	run := func(program string, args ...string) string {
		output, err := exec.Command(Require(t, program), args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	image, dir := filepath.Join(t.TempDir(), "image"), t.TempDir()
	Must(t, os.WriteFile(image, nil, 0o600), os.Truncate(image, 16<<20))
	run("mkfs.exfat", image)
	device := run("losetup", "--find", "--show", image)
	t.Cleanup(func() { run("losetup", "--detach", device) })
	run("mount.exfat-fuse", device, dir)
	t.Cleanup(func() { run("umount", "--lazy", dir) })
	return dir
}
