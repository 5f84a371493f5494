package gitignore

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"omx/shared/textfile"
)

// FileName is the name of a folder's own rules.
const FileName = ".gitignore"

// Covers reports whether the rules of the checkout at top ignore dir, or a folder between the two.
func Covers(top, dir string) bool {
	below, err := filepath.Rel(top, dir)
	if err != nil || below == "." {
		return false
	}
	folder, rules := top, User().InCheckout(top)
	var names []string
	for name := range strings.SplitSeq(below, string(filepath.Separator)) {
		rules = rules.InFolder(folder, len(names))
		names = append(names, name)
		if rules.Ignores(names, true) {
			return true
		}
		folder = filepath.Join(folder, name)
	}
	return false
}

// InCheckout adds the rules that the checkout at top has before any .gitignore is read.
func (s *Rules) InCheckout(top string) *Rules {
	gitDir := filepath.Join(top, ".git")
	if target, linked := strings.CutPrefix(readText(gitDir), "gitdir:"); linked {
		gitDir = pathFrom(top, target)
		gitDir = pathFrom(gitDir, readText(filepath.Join(gitDir, "commondir")))
	}
	return s.with(parseRules(readText(filepath.Join(gitDir, "info", "exclude"))), 0)
}

// InFolder adds the .gitignore of dir, which lies depth names below where the rules start.
// Like git, it does not follow a link.
func (s *Rules) InFolder(dir string, depth int) *Rules {
	path := filepath.Join(dir, FileName)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return s
	}
	return s.with(parseRules(readText(path)), depth)
}

// User reads the file that core.excludesFile names in the user's git
// config, or git's default for it.
func User() *Rules {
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
	return &Rules{rules: parseRules(readText(path))}
}

func pathFrom(base, path string) string {
	path = strings.TrimSpace(path)
	if filepath.IsAbs(path) {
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
	return string(textfile.Decode(data))
}
