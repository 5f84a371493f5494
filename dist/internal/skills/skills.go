// Package skills holds the skills that setup installs for Codex. Codex 0.177 shows the model
// only a skill's name, so each name says when to use it.
package skills

import (
	"embed"
	"strings"

	"omx/dist/internal/product"
)

//go:embed *.md
var texts embed.FS

// marker tells a file that setup may replace from one that the user has made their own.
const marker = "<!-- omx setup replaces this file. To keep changes of your own, delete this line. -->"

// Text returns the SKILL.md of a product's skill, given the shell word that starts its binary.
func Text(p product.Product, command string) (string, error) {
	text, err := texts.ReadFile(p.Skill + ".md")
	return product.Fill(string(text), command) + "\n" + marker + "\n", err
}

// IsOurs reports whether setup wrote a SKILL.md, and may change it.
func IsOurs(text string) bool { return strings.Contains(text, marker) }
