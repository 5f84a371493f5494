package release

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
)

// extract returns one regular file of a zip or tar.gz archive. No name in the
// archive ever becomes a path on disk.
func extract(archive []byte, name string) ([]byte, error) {
	open := openInTar
	if bytes.HasPrefix(archive, []byte("PK")) {
		open = openInZip
	}
	file, info, err := open(archive, path.Clean(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the archive does not hold %q", name)
	case err != nil:
		return nil, fmt.Errorf("the archive cannot be read: %w", err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%q in the archive is not a regular file", name)
	case info.Size() < 0 || info.Size() > maxSize:
		return nil, fmt.Errorf("%q in the archive has %d bytes, and the limit is %d", name, info.Size(), maxSize)
	}
	// Both readers stop at the size that the entry declares.
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("the archive cannot be read: %w", err)
	}
	return content, nil
}

func openInTar(archive []byte, name string) (io.Reader, fs.FileInfo, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, nil, err
	}
	entries := tar.NewReader(io.LimitReader(unzipped, 2*maxSize))
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil, fs.ErrNotExist
		}
		if err != nil {
			return nil, nil, err
		}
		if path.Clean(header.Name) == name {
			return entries, header.FileInfo(), nil
		}
	}
}

func openInZip(archive []byte, name string) (io.Reader, fs.FileInfo, error) {
	entries, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries.File {
		if path.Clean(entry.Name) == name {
			file, err := entry.Open()
			return file, entry.FileInfo(), err
		}
	}
	return nil, nil, fs.ErrNotExist
}

// checkPlatform catches an archive that is intact but listed under the wrong platform.
func checkPlatform(binary io.ReaderAt, want Platform) error {
	info, err := buildinfo.Read(binary)
	if err != nil {
		return fmt.Errorf("what the archive holds is not a Go program for %s: %w", want, err)
	}
	settings := make(map[string]string)
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if got := PlatformOf(settings["GOOS"], settings["GOARCH"]); got != want {
		return fmt.Errorf("wrong platform: the archive holds a program for %s, and this is %s", got, want)
	}
	return nil
}
