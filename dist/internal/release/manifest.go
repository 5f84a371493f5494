// Package release describes the files of a release, and downloads a verified binary from one.
package release

import (
	"fmt"
	"runtime"

	"github.com/go-json-experiment/json"

	"omx/shared/textfile"
)

// ManifestName is the manifest's file name in a release.
const ManifestName = "native-release-manifest.json"

const manifestFormat = 1

// Manifest lists a release's single-binary archives, in upstream oh-my-codex's format.
type Manifest struct {
	Format      int     `json:"manifest_version"`
	Version     string  `json:"version"`
	Tag         string  `json:"tag"`
	GeneratedAt string  `json:"generated_at"`
	Assets      []Asset `json:"assets"`
}

// Asset is the archive of one binary for one platform.
type Asset struct {
	Product string `json:"product"` // the binary's name, without ".exe"
	Version string `json:"version"`
	Platform
	Target     string `json:"target"`
	Archive    string `json:"archive"`
	Binary     string `json:"binary"`
	BinaryPath string `json:"binary_path"` // inside the archive
	SHA256     string `json:"sha256"`      // of the archive, as is Size
	Size       int64  `json:"size"`
	URL        string `json:"download_url"` // may be relative to the manifest
}

// Platform is a system and processor, by the names that Node gives them.
type Platform struct {
	System string `json:"platform"`
	Arch   string `json:"arch"`
}

// PlatformOf translates Go's names.
func PlatformOf(goos, goarch string) Platform {
	if goos == "windows" {
		goos = "win32"
	}
	if goarch == "amd64" {
		goarch = "x64"
	}
	return Platform{System: goos, Arch: goarch}
}

// Host returns the platform that this program was built for.
func Host() Platform { return PlatformOf(runtime.GOOS, runtime.GOARCH) }

func (p Platform) String() string { return p.System + "-" + p.Arch }

// FileName returns what a binary's file is called on the platform.
func (p Platform) FileName(binary string) string {
	if p.System == "win32" {
		return binary + ".exe"
	}
	return binary
}

// parseManifest reads a manifest, which has to be that of the given version.
func parseManifest(data []byte, version string) (*Manifest, error) {
	var m Manifest
	if err := json.Unmarshal(textfile.Decode(data), &m); err != nil {
		return nil, fmt.Errorf("it is not a release manifest: %w", err)
	}
	if m.Format != manifestFormat {
		return nil, fmt.Errorf("its manifest_version is %d, and this omx reads %d", m.Format, manifestFormat)
	}
	if m.Version != version {
		return nil, fmt.Errorf("it is for version %q, and this omx is %s", m.Version, version)
	}
	return &m, nil
}

func (m *Manifest) asset(binary string, platform Platform) (Asset, error) {
	for _, asset := range m.Assets {
		if asset.Product == binary && asset.Platform == platform {
			return asset, nil
		}
	}
	return Asset{}, fmt.Errorf("release %s has no %s for %s", m.Version, binary, platform)
}
