package tools

import (
	"context"

	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type reference struct {
	Caller    string `json:"caller,omitempty"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Character int    `json:"character"`
	Content   string `json:"content"`
}

type listingInput struct {
	Pointing
	Paging
}

// listing is the part of a reply that all lists of places share.
type listing struct {
	page.More
	navigate.Origin
}

// list reads only the files that the page shows.
func (s *session) list(places navigate.Places, offset int) ([]reference, listing) {
	var path string
	var file *source.File
	references, more := pageOf(len(places.Locations), offset, page.ListBudget, func(i int) reference {
		l := places.Locations[i]
		if l.Path != path {
			path = l.Path
			file, _ = s.Workspace.Read(path) // the place stands without its text
		}
		r := reference{Caller: l.Caller, File: s.Workspace.Show(path), Line: l.Position.Line + 1, Character: l.Position.Character}
		if file != nil {
			r.Content = file.Excerpt(file.Offset(l.Position))
		}
		return r
	})
	return references, listing{more, places.Origin}
}

func referencesTool(s *state) mcpserver.Tool {
	type input struct {
		Pointing
		IncludeDeclaration *bool `json:"includeDeclaration" desc:"Default: true"`
		Paging
	}
	type output struct {
		Symbol             string      `json:"symbol"`
		IncludeDeclaration bool        `json:"includeDeclaration"`
		Count              int         `json:"referenceCount"`
		References         []reference `json:"references"`
		listing
	}
	spec := mcpserver.Spec{Name: "lsp_find_references", Command: "references", Description: "Every use of a symbol."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*output, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		out := &output{Symbol: target.Word, IncludeDeclaration: in.IncludeDeclaration == nil || *in.IncludeDeclaration}
		places, err := s.References(ctx, target, out.IncludeDeclaration)
		out.Count = len(places.Locations)
		out.References, out.listing = s.list(places, in.Offset)
		return out, err
	})
}

func implementationsTool(s *state) mcpserver.Tool {
	type output struct {
		Symbol          string      `json:"symbol"`
		Count           int         `json:"implementationCount"`
		Implementations []reference `json:"implementations"`
		listing
	}
	spec := mcpserver.Spec{Name: "lsp_implementations", Command: "implementations", Description: "What implements an interface or its method."}
	return newTool(s, spec, func(ctx context.Context, s *session, in listingInput) (*output, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		places, err := s.Implementations(ctx, target)
		out := &output{Symbol: target.Word, Count: len(places.Locations)}
		out.Implementations, out.listing = s.list(places, in.Offset)
		return out, err
	})
}

func callersTool(s *state) mcpserver.Tool {
	type output struct {
		Symbol  string      `json:"symbol"`
		Count   int         `json:"callCount"`
		Callers []reference `json:"callers"`
		listing
	}
	spec := mcpserver.Spec{Name: "lsp_callers", Command: "callers", Description: "The calls of a function, each with the function that makes it."}
	return newTool(s, spec, func(ctx context.Context, s *session, in listingInput) (*output, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		places, err := s.Callers(ctx, target)
		out := &output{Symbol: target.Word, Count: len(places.Locations)}
		out.Callers, out.listing = s.list(places, in.Offset)
		return out, err
	})
}
