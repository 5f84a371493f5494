package jsonl

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"omx/shared/safefile"
)

// Append adds a value to a private file, creating it and its folder if need be.
// The line goes out in one write, so lines from several processes do not mix.
func Append(path string, value any) error {
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := safefile.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	folder, err := safefile.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	file, err := folder.OpenFile(filepath.Base(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// ReadAll returns the values in a file of counts or notes, less any line that was
// cut short. A missing file has none.
func ReadAll[T any](path string) ([]T, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var values []T
	for line, err := range new(Reader).Lines(file) {
		if err != nil {
			return values, err
		}
		var value T
		if json.Unmarshal(line.Text, &value) == nil {
			values = append(values, value)
		}
	}
	return values, nil
}
