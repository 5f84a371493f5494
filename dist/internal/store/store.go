// Package store holds downloaded binaries, each with a record by which it is verified.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"omx/dist/internal/release"
	"omx/shared/codex"
	"omx/shared/safefile"
	"omx/shared/userdir"
	"omx/shared/version"
)

const (
	cacheVar     = "OMX_NATIVE_CACHE_DIR"
	recordFormat = 1
	recordSuffix = ".json"
)

// ErrDamaged is wrapped by the error for a binary that is not what its record says.
var ErrDamaged = errors.New("damaged")

// Slot is the place for one binary.
type Slot struct {
	Path       string
	folderMode fs.FileMode // for folders that have to be made
}

// record is what was known of a binary when it was stored.
type record struct {
	Format   int    `json:"version"`
	Release  string `json:"release"`
	SHA256   string `json:"sha256"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified_ns"`
}

// Cached returns the slot in the download cache, which the user may clear at any time.
func Cached(binary string) (Slot, error) {
	root := strings.TrimSpace(os.Getenv(cacheVar))
	if root == "" {
		var err error
		root, err = userdir.Cache("native")
		if err != nil {
			return Slot{}, fmt.Errorf("%w; set %s", err, cacheVar)
		}
	}
	if !filepath.IsAbs(root) {
		// It would let the current folder choose what omx runs.
		return Slot{}, fmt.Errorf("the cache folder %s is not an absolute path: correct %s", root, cacheVar)
	}
	host := release.Host()
	return Slot{filepath.Join(root, version.Version, host.String(), binary, host.FileName(binary)), 0o755}, nil
}

// Kept returns the slot that setup copies a download to. Its path has no
// version and is in no cache, so that Codex's config can name it.
func Kept(binary string) (Slot, error) {
	home, err := codex.Home()
	if err != nil {
		return Slot{}, err
	}
	path, err := filepath.Abs(filepath.Join(home, "omx-go", "bin", release.Host().FileName(binary)))
	return Slot{path, 0o700}, err
}

// Check returns the version of the binary in the slot. It hashes the binary only if its size
// or time has changed since it was stored: a hash takes longer than most commands do.
// The error for an empty slot is fs.ErrNotExist.
func (s Slot) Check() (string, error) { return s.check(false) }

// Verify is [Slot.Check], but always hashes.
func (s Slot) Verify() (string, error) { return s.check(true) }

func (s Slot) check(thorough bool) (string, error) {
	info, err := os.Lstat(s.Path)
	if err != nil {
		return "", err
	}
	var stored record
	data, err := os.ReadFile(s.Path + recordSuffix)
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Format != recordFormat {
		return "", s.damaged("its record is missing or unreadable")
	}
	if !info.Mode().IsRegular() || (filepath.Ext(s.Path) != ".exe" && info.Mode()&0o100 == 0) {
		return "", s.damaged("it is not an executable file")
	}
	if info.Size() != stored.Size {
		return "", s.damaged("its size has changed")
	}
	if thorough || info.ModTime().UnixNano() != stored.Modified {
		sum, err := hashFile(s.Path)
		if err != nil {
			return "", err
		}
		if sum != stored.SHA256 {
			return "", s.damaged("its SHA-256 has changed")
		}
	}
	return stored.Release, nil
}

func (s Slot) damaged(cause string) error {
	return fmt.Errorf("%s is %w: %s", s.Path, ErrDamaged, cause)
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Put stores a binary of this version, whole or not at all, unless another process just has.
func (s Slot) Put(ctx context.Context, content []byte) error {
	if err := safefile.MkdirAll(filepath.Dir(s.Path), s.folderMode); err != nil {
		return err
	}
	dir, err := safefile.Open(filepath.Dir(s.Path))
	if err != nil {
		return err
	}
	defer dir.Close()
	name := filepath.Base(s.Path)
	return dir.WithLock(ctx, name, func(dir *safefile.Dir) error {
		if held, err := s.Verify(); err == nil && held == version.Version {
			return nil
		}
		if err := dir.Replace(name, content, 0o755); err != nil {
			return err
		}
		// Replace keeps the mode of what was there, which may be the damage.
		if err := dir.Root().Chmod(name, 0o755); err != nil {
			return err
		}
		info, err := dir.Root().Stat(name)
		if err != nil {
			return err
		}
		sum := sha256.Sum256(content)
		data, err := json.Marshal(record{
			Format: recordFormat, Release: version.Version,
			SHA256: hex.EncodeToString(sum[:]), Size: info.Size(), Modified: info.ModTime().UnixNano(),
		})
		if err != nil {
			return err
		}
		return dir.Replace(name+recordSuffix, append(data, '\n'), 0o644)
	})
}
