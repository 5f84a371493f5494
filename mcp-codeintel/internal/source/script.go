package source

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"omx/shared/textfile"
)

// TypedName returns the path with an extension that tells the file's language.
// For a script without one, it reads the interpreter from the first line.
func TypedName(path string) string {
	if filepath.Ext(path) != "" {
		return path
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return path
	}
	file, err := os.Open(path)
	if err != nil {
		return path
	}
	defer file.Close()
	const longestShebang = 256
	head, _ := io.ReadAll(io.LimitReader(textfile.NewReader(file), longestShebang)) // what was read will do
	return typedName(path, head)
}

func typedName(name string, text []byte) string {
	if filepath.Ext(name) != "" || !bytes.HasPrefix(text, []byte("#!")) {
		return name
	}
	extensions := map[string]string{
		"python": ".py", "pypy": ".py", "uv": ".py", "node": ".js", "nodejs": ".js", "bun": ".ts", "deno": ".ts", "tsx": ".ts", "ts-node": ".ts",
		"ruby": ".rb", "php": ".php", "lua": ".lua", "elixir": ".exs", "sh": ".sh", "bash": ".sh", "zsh": ".sh",
	}
	line, _, _ := bytes.Cut(text[len("#!"):], []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		if extension, ok := extensions[strings.TrimRight(path.Base(word), "0123456789.")]; ok {
			return name + extension
		}
	}
	return name
}
