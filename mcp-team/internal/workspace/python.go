package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/project"
)

// editableSources returns the worktree's folders of the packages that a Python environment outside
// the checkout imports from the checkout. PYTHONPATH comes before such an editable install.
func (w Workspace) editableSources() []string {
	var folders []string
	for _, file := range pathFiles(w.Repo.Top) {
		text, _ := os.ReadFile(file) // Python cannot read it either
		replacePaths(string(text), w.Repo.Top, func(below string) string {
			if strings.HasSuffix(file, "_finder.py") { // it names each package, and not the folder that holds them
				below = filepath.Dir(below)
			}
			if folder := filepath.Join(w.Dir, below); !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
			return ""
		})
	}
	// A folder inside a package would make its modules shadow those of Python itself.
	return slices.DeleteFunc(folders, func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, "__init__.py"))
		return err == nil
	})
}

// pathFiles returns the files that record editable installs, in the environments outside top.
func pathFiles(top string) []string {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	prefixes := []string{
		os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), filepath.Join(home, ".local"),
		filepath.Join(cache, "pypoetry", "virtualenvs", "*"), filepath.Join(home, ".local", "share", "virtualenvs", "*"),
		filepath.Join(home, ".pyenv", "versions", "*"), filepath.Join(home, ".virtualenvs", "*"),
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		prefixes = append(prefixes, filepath.Dir(folder))
	}
	slices.Sort(prefixes)
	var files []string
	for _, prefix := range slices.Compact(prefixes) {
		if !filepath.IsAbs(prefix) || (project.Contains(top, prefix) && isVirtualEnv(prefix)) {
			continue // a copy of that one is in the worktree
		}
		for _, name := range []string{"*.pth", "__editable__*_finder.py"} {
			found, _ := filepath.Glob(filepath.Join(prefix, "lib", "python*", "*-packages", name))
			files = append(files, found...)
		}
	}
	return files
}

func isVirtualEnv(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "pyvenv.cfg"))
	return err == nil
}
