package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// cacheTag is the file by which a tool declares that it can make a folder again.
const cacheTag = "CACHEDIR.TAG"

// caches are folders that hold no work, so they are neither committed, named nor saved.
type caches []string

// cachesAmong finds the caches that ignore themselves from the inside. Git lists each entry of those.
func cachesAmong(ignored []string) (found caches) {
	for _, entry := range ignored {
		folder := path.Dir(entry)
		if path.Base(entry) == cacheTag && folder != "." && !slices.Contains(ignored, folder+"/pyvenv.cfg") {
			found = append(found, folder)
		}
	}
	return found
}

func (c caches) hold(name string) bool {
	isBytecode := path.Base(path.Dir(name)) == "__pycache__" && path.Ext(name) == ".pyc"
	return isBytecode || slices.ContainsFunc(c, func(folder string) bool { return isIn(name, folder) })
}

// isCacheFolder is for a folder that git tracks nothing in.
func isCacheFolder(top, name string) bool {
	folder := filepath.Join(top, name)
	if path.Base(path.Dir(name)) == "node_modules" && slices.Contains([]string{".cache", ".vite", ".vite-temp"}, path.Base(name)) {
		return true
	}
	_, err := os.Lstat(filepath.Join(folder, cacheTag))
	return err == nil && !isVirtualEnv(folder)
}

// IsOurData reports whether a path is in a .omx folder, which is not committed for a worker.
func IsOurData(name string) bool { return strings.Contains("/"+name+"/", "/.omx/") }
