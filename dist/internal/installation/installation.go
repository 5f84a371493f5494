// Package installation reads what setup has put into Codex's files, as it applies in the working directory.
package installation

import (
	"fmt"
	"slices"

	"omx/dist/internal/guidance"
	"omx/dist/internal/product"
	"omx/dist/internal/scope"
)

// Layer is one scope's files.
type Layer struct {
	*scope.Scope
	Loaded   bool // Codex reads its config.toml and hooks.json
	Guidance *guidance.Document
}

// Layers is the user's layer, then the project's if there is one.
type Layers []Layer

// Load reads the layers.
func Load() (Layers, error) {
	user, err := scope.LoadUser()
	if err != nil {
		return nil, err
	}
	project, err := scope.LoadProject(user)
	if err != nil {
		return nil, err
	}
	var layers Layers
	for _, s := range []*scope.Scope{user, project} {
		if s == nil {
			continue
		}
		doc, err := guidance.Parse(s.Instructions[0].Text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Instructions[0].Path, err)
		}
		layers = append(layers, Layer{Scope: s, Loaded: s == user || user.Trusts(s), Guidance: doc})
	}
	return layers, nil
}

// User returns the user's own layer.
func (ls Layers) User() Layer { return ls[0] }

// Products returns the products that have a server or a line of guidance in some layer.
func (ls Layers) Products() []product.Product {
	return slices.DeleteFunc(product.All(), func(p product.Product) bool {
		return !slices.ContainsFunc(ls, func(l Layer) bool {
			return l.Guidance.Has(p.Name) || (p.Server != nil && l.Config.Has(p.Server.Name))
		})
	})
}
