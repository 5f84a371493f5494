package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"omx/shared/project"
)

// relocation points what is copied from the leader's checkout at the worktree. Without it, a
// workspace link or an editable install would have a worker test the checkout's code.
type relocation struct {
	top, worktree string
	source, copy  string // the real path of what is copied, and of its copy
}

// link returns the target for the copy of the link at path.
func (r *relocation) link(path, target string) string {
	if r == nil {
		return target
	}
	absolute := target
	if !filepath.IsAbs(target) {
		absolute = filepath.Join(filepath.Dir(path), target)
	}
	absolute = filepath.Join(project.RealPrefix(filepath.Dir(absolute)), filepath.Base(absolute))
	switch inSource := project.Contains(r.source, absolute); {
	case inSource && !filepath.IsAbs(target):
		return target
	case inSource:
		return r.copy + absolute[len(r.source):]
	case project.Contains(r.top, absolute):
		return r.worktree + absolute[len(r.top):]
	}
	return absolute
}

// largestScript is the size above which a file is taken for a program, and copied as it is.
const largestScript = 1 << 20

// rewrites reports whether a file is of a kind in which installers write absolute paths.
func (r *relocation) rewrites(path string, info fs.FileInfo) bool {
	if r == nil || info.Size() > largestScript {
		return false
	}
	name, folder := filepath.Base(path), filepath.Base(filepath.Dir(path))
	isLauncher := slices.Contains([]string{"bin", ".bin", "Scripts"}, folder)
	isPathList := slices.Contains([]string{".pth", ".egg-link"}, filepath.Ext(name))
	isImportHook := folder == "site-packages" && strings.Contains(name, "editable")
	return isLauncher || isPathList || isImportHook || name == "pyvenv.cfg" || name == "direct_url.json"
}

func (r *relocation) text(text string) string {
	if strings.ContainsRune(text, 0) {
		return text
	}
	text = replacePaths(text, r.top, func(below string) string { return r.worktree + below })
	if !project.Contains(r.top, r.source) { // the checkout has only a link to it
		text = replacePaths(text, r.source, func(below string) string { return r.copy + below })
	}
	return text
}

// replacePaths replaces each path in text that starts with the folder top. It
// gives replace the rest of the path, which is empty or starts with a separator.
func replacePaths(text, top string, replace func(below string) string) string {
	if !strings.Contains(text, top) {
		return text
	}
	const nameLetters = `\pL\pN_.@+~-`
	paths := regexp.MustCompile(`([` + nameLetters + `]*)` + regexp.QuoteMeta(top) + `([/\\` + nameLetters + `]*)`)
	return paths.ReplaceAllStringFunc(text, func(match string) string {
		parts := paths.FindStringSubmatch(match)
		before, below := parts[1], parts[2]
		isAnotherFolder := before != "" || (below != "" && !os.IsPathSeparator(below[0]))
		if isAnotherFolder || !project.Contains(top, filepath.Clean(top+below)) {
			return match
		}
		return replace(below)
	})
}

// Relocate points the paths in a command or a variable that lead into the leader's
// checkout at the worktree, wherever that has the same file or folder.
func (w Workspace) Relocate(text string) string {
	return replacePaths(text, w.Repo.Top, func(below string) string {
		if _, err := os.Lstat(w.Dir + below); err != nil || strings.HasPrefix(below, "/.git/") {
			return w.Repo.Top + below
		}
		return w.Dir + below
	})
}

// Env returns the variables that would otherwise lead a toolchain to the leader's checkout.
func (w Workspace) Env() []string {
	var env []string
	for _, name := range []string{
		"PATH", "PYTHONPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "NODE_PATH", "GOWORK",
		"BUNDLE_GEMFILE", "RUBYLIB", "PERL5LIB", "CLASSPATH", "LD_LIBRARY_PATH",
	} {
		value := w.Relocate(os.Getenv(name))
		if name == "PYTHONPATH" {
			value = strings.Join(append(filepath.SplitList(value), w.editableSources()...), string(filepath.ListSeparator))
		}
		if value != os.Getenv(name) {
			env = append(env, name+"="+value)
		}
	}
	return env
}
