// Package scope finds and reads the files that configure Codex for a user or for a project.
package scope

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"omx/dist/internal/codexconfig"
	"omx/shared/codex"
	"omx/shared/project"
	"omx/shared/textfile"
)

// The kinds of scope.
const (
	User    = "user"
	Project = "project"
)

// defaultDocLimit is Codex's default for project_doc_max_bytes.
const defaultDocLimit = 32 << 10

// Scope is a config.toml and the instruction files that go with it.
type Scope struct {
	Kind       string
	Root       string // Codex's home or the project's root, with links resolved
	ConfigFile File
	Config     *codexconfig.Config

	// Instructions has every file that Codex might read its instructions from,
	// each once, and starts with the one that it does read.
	Instructions []File
	docLimit     int // how much of that file Codex reads; 0 for all
}

// LoadUser reads the files in Codex's home folder.
func LoadUser() (*Scope, error) {
	home, err := codex.Home()
	if err != nil {
		return nil, err
	}
	s := &Scope{Kind: User}
	s.Root, err = resolve(home)
	if err != nil {
		return nil, err
	}
	if err := s.loadConfig(filepath.Join(home, "config.toml")); err != nil {
		return nil, err
	}
	return s, s.loadInstructions(home, nil)
}

// LoadProject reads the files of the project around the working directory: as for Codex,
// the git top level, or else that directory. It returns nil where those are the user's own.
func LoadProject(user *Scope) (*Scope, error) {
	root, err := project.RealPath(".")
	if err != nil {
		return nil, err
	}
	if top, ok := project.GitTop(root); ok {
		root = top
	}
	if dir, _ := resolve(filepath.Join(root, ".codex")); dir == user.Root || root == user.Root {
		return nil, nil
	}
	s := &Scope{Kind: Project, Root: root}
	if err := s.loadConfig(filepath.Join(root, ".codex", "config.toml")); err != nil {
		return nil, err
	}
	s.docLimit = cmp.Or(s.Config.DocLimit(), user.Config.DocLimit(), defaultDocLimit)
	return s, s.loadInstructions(root, slices.Concat(s.Config.FallbackNames(), user.Config.FallbackNames()))
}

// ReadHooks reads the hooks.json that goes with the config.toml.
func (s *Scope) ReadHooks() (File, error) {
	return read(filepath.Join(filepath.Dir(s.ConfigFile.Path), "hooks.json"))
}

// ReadSkill reads the SKILL.md of the named skill.
func (s *Scope) ReadSkill(name string) (File, error) {
	return read(filepath.Join(filepath.Dir(s.ConfigFile.Path), "skills", name, "SKILL.md"))
}

// CutsOff reports whether Codex stops reading the instructions before offset.
func (s *Scope) CutsOff(offset int) bool {
	return s.docLimit > 0 && offset > s.docLimit
}

// Trusts reports whether the user lets Codex load a project's config.toml.
func (s *Scope) Trusts(p *Scope) bool {
	level := s.Config.TrustLevel(p.Root)
	if level == "" {
		level = s.Config.TrustLevel(project.MainCheckout(p.Root)) // a worktree inherits its trust
	}
	return level == "trusted"
}

func (s *Scope) loadConfig(path string) (err error) {
	s.ConfigFile, err = read(path)
	if err != nil {
		return err
	}
	s.Config, err = codexconfig.Parse(s.ConfigFile.Text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// loadInstructions follows Codex's choice: an override with text in it hides AGENTS.md,
// and AGENTS.md hides the fallback files, so it must not be created in front of one.
func (s *Scope) loadInstructions(dir string, fallbacks []string) error {
	const override, usual = "AGENTS.override.md", "AGENTS.md"
	var files []File
	chosen := -1
	for i, name := range append([]string{override, usual}, fallbacks...) {
		file, err := read(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		blank := len(bytes.TrimSpace(textfile.Decode([]byte(file.Text)))) == 0
		if chosen < 0 && file.Exists && (name != override || !blank || s.Kind == Project) {
			chosen = i
		}
		files = append(files, file)
	}
	if chosen < 0 {
		chosen = 1
	}
	s.Instructions = []File{files[chosen]}
	for _, file := range files {
		listed := slices.ContainsFunc(s.Instructions, func(other File) bool { return other.Real == file.Real })
		if file.Exists && !listed {
			s.Instructions = append(s.Instructions, file)
		}
	}
	return nil
}
