package setup

import (
	"omx/dist/internal/codexconfig"
	"omx/dist/internal/product"
	"omx/dist/internal/skills"
)

// addSkill installs the product's skill, if it has one. command is the shell word that starts its binary.
func (p *plan) addSkill(item product.Product, command string) error {
	if item.Skill == "" {
		return nil
	}
	file, err := p.target.ReadSkill(item.Skill)
	if err != nil {
		return err
	}
	e := p.edit(file, 0o644)
	if file.Exists && !skills.IsOurs(file.Text) {
		e.reportf("%-9s your own version of this skill", codexconfig.Foreign)
		return nil
	}
	e.after, err = skills.Text(item, command)
	switch {
	case !file.Exists:
		e.reportf("%-9s the skill", codexconfig.Added)
	case e.changed():
		e.reportf("%-9s the skill", codexconfig.Updated)
	}
	return err
}

// removeSkills deletes those of the products' skills that setup wrote.
func (p *plan) removeSkills(products []product.Product) error {
	for _, item := range products {
		if item.Skill == "" {
			continue
		}
		file, err := p.target.ReadSkill(item.Skill)
		if err != nil {
			return err
		}
		if skills.IsOurs(file.Text) {
			e := p.edit(file, 0o644)
			e.after = ""
			e.reportf("%-9s the skill", codexconfig.Removed)
			p.receipt.file(e.Real).Created = true // a teammate's setup may have written it
		}
	}
	return nil
}
