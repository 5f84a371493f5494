package files

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

const ignoreFile = ".gitignore"

// isIgnored reports whether the rules of the checkout at top exclude the root,
// or a folder between the two.
func (l *lister) isIgnored(top string) bool {
	below, err := filepath.Rel(top, l.tree.Root)
	if err != nil {
		return false
	}
	dir, rules := top, l.checkoutRules(top)
	var names []string
	for name := range strings.SplitSeq(below, string(filepath.Separator)) {
		rules = rules.with(folderRules(dir), len(names))
		names = append(names, name)
		if name == dataFolder || name == packagesFolder || rules.ignores(names, true) {
			return true
		}
		dir = filepath.Join(dir, name)
	}
	return false
}

// checkoutRules returns the rules that hold at the top of a checkout before any
// .gitignore is read. Those of an enclosing checkout do not apply.
func (l *lister) checkoutRules(top string) *ruleSet {
	gitDir := filepath.Join(top, ".git")
	if target, linked := strings.CutPrefix(readText(gitDir), "gitdir:"); linked {
		gitDir = pathFrom(top, target)
		gitDir = pathFrom(gitDir, readText(filepath.Join(gitDir, "commondir")))
	}
	exclude := parseRules(readText(filepath.Join(gitDir, "info", "exclude")))
	return (*ruleSet)(nil).with(l.userRules, 0).with(exclude, 0)
}

// folderRules reads a folder's .gitignore. Like git, it does not follow a link.
func folderRules(dir string) []rule {
	path := filepath.Join(dir, ignoreFile)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return parseRules(readText(path))
}

// userRules reads the file that core.excludesFile names in the user's git
// config, or git's default for it.
func userRules() []rule {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	configDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	path := filepath.Join(configDir, "ignore")
	config := readText(filepath.Join(configDir, "config")) + "\n" + readText(filepath.Join(home, ".gitconfig"))
	for line := range strings.Lines(config) {
		if key, value, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(key), "excludesfile") {
			path = pathFrom(home, strings.TrimPrefix(strings.Trim(value, "\" \t\r\n"), "~/"))
		}
	}
	return parseRules(readText(path))
}

func pathFrom(base, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// readText returns a regular file's content, and nothing for anything else: as
// in git, rules that cannot be read do not apply.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\ufeff")
}
