// Package userconfig reads the user's own omx/config.toml. It is the only file
// that may name a program for us to run, because no sandboxed agent can write it.
package userconfig

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"omx/shared/fault"
	"omx/shared/textfile"
)

// maxFile is the size of the largest configuration, in bytes.
const maxFile = 64 << 10

// tableNames lists all products' tables, so that a misspelt one is not passed over.
const tableNames = "automatic code_intel model prices team"

// Path returns where the file is, or would be.
func Path() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("finding the user's configuration: %w", err)
	}
	return filepath.Join(dir, "omx", "config.toml"), nil
}

// Load decodes one top-level table into settings, a pointer to a struct with
// toml tags. A missing file or table leaves settings as they are. An unknown key
// in the table is an error; other tables belong to other products.
func Load(table string, settings any) error {
	path, err := Path()
	if err != nil {
		return nil // with no home folder there is no file
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if err := decode(file, table, settings); err != nil {
		return fault.New(fault.Damaged, "%s: %w", path, err)
	}
	return nil
}

func decode(file io.Reader, table string, settings any) error {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxFile+1))
	if err != nil {
		return err
	}
	if len(text) > maxFile {
		return fmt.Errorf("it is over the limit of %d bytes", maxFile)
	}
	var tables map[string]toml.Primitive
	meta, err := toml.Decode(string(text), &tables)
	if err != nil {
		return err
	}
	for name, content := range tables {
		if !slices.Contains(strings.Fields(tableNames), strings.ToLower(name)) {
			return fmt.Errorf("%.80q is none of the tables (%s); correct or remove it", name, tableNames)
		}
		if strings.EqualFold(name, table) {
			if err := meta.PrimitiveDecode(content, settings); err != nil {
				return err
			}
		}
	}
	for _, key := range meta.Undecoded() {
		if strings.EqualFold(key[0], table) {
			return fmt.Errorf("%s is not a setting; correct or remove it", key)
		}
	}
	return nil
}
