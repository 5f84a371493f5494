//go:build !cgo

package symbols

import "omx/mcp-codeintel/internal/source"

func hasGrammar(string) bool { return false }

func parseTree(*source.File) List { return List{} }

func treeFlaws(*source.File) ([]Flaw, bool) { return nil, false }
