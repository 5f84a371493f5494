package release

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"time"

	"omx/shared/version"
)

const (
	manifestVar = "OMX_NATIVE_MANIFEST_URL"
	baseVar     = "OMX_NATIVE_RELEASE_BASE_URL"

	maxManifest = 1 << 20
	// maxSize bounds an archive and the binary in it, which are both held in memory.
	maxSize = 256 << 20
)

// ErrNoAddress is the error of a build that belongs to no published release.
var ErrNoAddress = errors.New("this build of omx has no release address, and " + baseVar + " is not set")

// Source is the place where this version's release is served.
type Source struct {
	address  *url.URL // of the manifest
	version  string
	patience time.Duration // how long the server may stay silent
}

// NewSource returns the source that the environment names, or else the one stamped
// into this build. It sends no request.
func NewSource() (*Source, error) {
	address := strings.TrimSpace(os.Getenv(manifestVar))
	if address == "" {
		base := strings.TrimSpace(os.Getenv(baseVar))
		if base == "" {
			base = version.ReleaseURL
		}
		if base == "" {
			return nil, ErrNoAddress
		}
		address = strings.TrimRight(base, "/") + "/" + ManifestName
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("the release address is not valid: %w", errors.Unwrap(err))
	}
	return &Source{address: parsed, version: version.Version, patience: 15 * time.Second}, checkAddress(parsed)
}

// String returns the manifest's address, fit to be shown.
func (s *Source) String() string { return show(s.address) }

// Progress is told how many bytes of an archive have arrived.
type Progress func(got, total int64)

// Fetch returns the content of the named binary for this platform. It writes no file.
func (s *Source) Fetch(ctx context.Context, binary string, progress Progress) ([]byte, error) {
	manifest, err := s.manifest(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	asset, err := manifest.asset(binary, Host())
	if err != nil {
		return nil, err
	}
	address, err := s.address.Parse(asset.URL)
	if err != nil {
		return nil, fmt.Errorf("%s: download_url: %w", s, errors.Unwrap(err))
	}
	content, err := s.binary(ctx, address, asset, progress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", show(address), err)
	}
	return content, nil
}

func (s *Source) manifest(ctx context.Context) (*Manifest, error) {
	data, err := s.get(ctx, s.address, maxManifest+1, func(int64) {})
	if err != nil {
		return nil, err
	}
	if len(data) > maxManifest {
		return nil, errors.New("it is over 1 MiB, so it is not a release manifest")
	}
	return parseManifest(data, s.version)
}

func (s *Source) binary(ctx context.Context, address *url.URL, asset Asset, progress Progress) ([]byte, error) {
	if asset.Size <= 0 || asset.Size > maxSize {
		return nil, fmt.Errorf("the manifest gives its size as %d bytes, and the limit is %d", asset.Size, maxSize)
	}
	archive, err := s.get(ctx, address, asset.Size+1, func(got int64) { progress(got, asset.Size) })
	switch size := int64(len(archive)); {
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case size < asset.Size:
		return nil, fmt.Errorf("size mismatch: the download ended after %d of %d bytes", size, asset.Size)
	case size > asset.Size:
		return nil, fmt.Errorf("size mismatch: it is longer than the manifest's %d bytes", asset.Size)
	}
	sum := sha256.Sum256(archive)
	if got := hex.EncodeToString(sum[:]); !strings.EqualFold(got, asset.SHA256) {
		return nil, fmt.Errorf("SHA-256 mismatch: it has %s, and the manifest says %q", got, asset.SHA256)
	}
	content, err := extract(archive, asset.BinaryPath)
	if err != nil {
		return nil, err
	}
	return content, checkPlatform(bytes.NewReader(content), Host())
}
