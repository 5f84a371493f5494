package release

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// bundleName stands in the binary's place in the name of an all-in-one archive.
const bundleName = "omx-all"

// WriteManifest writes a manifest beside a checksum file, for the archives that it lists
// as BINARY_GOOS_GOARCH.EXTENSION. The addresses are relative, so a copy of the folder is a mirror.
func WriteManifest(checksums, version, date string) error {
	listing, err := os.ReadFile(checksums)
	if err != nil {
		return err
	}
	dir := filepath.Dir(checksums)
	m := Manifest{Format: manifestFormat, Version: version, Tag: "v" + version, GeneratedAt: date}
	for line := range strings.Lines(string(listing)) {
		sum, archive, _ := strings.Cut(strings.TrimSpace(line), "  ")
		stem, _, _ := strings.Cut(archive, ".")
		parts := strings.Split(stem, "_")
		if len(parts) != 3 || parts[0] == bundleName {
			continue
		}
		info, err := os.Stat(filepath.Join(dir, archive))
		if err != nil {
			return err
		}
		platform := PlatformOf(parts[1], parts[2])
		file := platform.FileName(parts[0])
		m.Assets = append(m.Assets, Asset{
			Product: parts[0], Version: version, Platform: platform, Target: platform.triple(),
			Archive: archive, Binary: file, BinaryPath: file, SHA256: sum, Size: info.Size(), URL: archive,
		})
	}
	if len(m.Assets) == 0 {
		return fmt.Errorf("%s lists no archive of a binary", checksums)
	}
	data, err := json.Marshal(m, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ManifestName), append(data, '\n'), 0o644)
}

func (p Platform) triple() string {
	processors := map[string]string{"x64": "x86_64", "arm64": "aarch64"}
	systems := map[string]string{"linux": "unknown-linux-musl", "darwin": "apple-darwin", "win32": "pc-windows-gnu"}
	return processors[p.Arch] + "-" + systems[p.System]
}
