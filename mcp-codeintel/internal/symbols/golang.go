package symbols

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// maxContainer bounds, by the length of their path, how deeply nested structs are listed.
const maxContainer = 500

// goReader gathers the declarations of a file's skeleton.
type goReader struct {
	file        *source.File
	skeleton    skeleton
	definitions []outline.Definition
}

func parseGo(file *source.File, s skeleton) List {
	r := goReader{file: file, skeleton: s}
	tree, err := parser.ParseFile(token.NewFileSet(), "", r.skeleton.text, parser.SkipObjectResolution)
	r.definitions = make([]outline.Definition, 0, 2*len(tree.Decls))
	for _, declaration := range tree.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			r.function(d)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				r.spec(d, spec)
			}
		}
	}
	return List{r.definitions, GoParser, err == nil}
}

func (r *goReader) function(d *ast.FuncDecl) {
	kind, receiver := outline.Function, ""
	if d.Recv != nil && len(d.Recv.List) > 0 {
		kind = outline.Method
		if name := typeName(d.Recv.List[0].Type); name != nil {
			receiver = name.Name
		}
	}
	r.add(d.Name, kind, receiver, d.Pos(), d.Type.End(), d.End())
}

func (r *goReader) spec(d *ast.GenDecl, spec ast.Spec) {
	start := spec.Pos()
	if !d.Lparen.IsValid() {
		start = d.Pos()
	}
	switch s := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range s.Names {
			r.add(name, outline.Variable, "", start, s.End(), s.End())
		}
	case *ast.TypeSpec:
		switch t := s.Type.(type) {
		case *ast.StructType:
			r.add(s.Name, outline.Struct, "", start, t.Fields.Opening, s.End())
			r.members(s.Name.Name, t.Fields, outline.Property)
		case *ast.InterfaceType:
			r.add(s.Name, outline.Interface, "", start, t.Methods.Opening, s.End())
			r.members(s.Name.Name, t.Methods, outline.Method)
		default:
			r.add(s.Name, outline.Type, "", start, s.End(), s.End())
		}
	}
}

func (r *goReader) members(container string, fields *ast.FieldList, kind outline.Kind) {
	for _, field := range fields.List {
		for _, name := range field.Names {
			r.add(name, kind, container, field.Pos(), field.Type.End(), field.End())
		}
		if nested, ok := field.Type.(*ast.StructType); ok && len(field.Names) > 0 && len(container) < maxContainer {
			r.members(outline.Qualify(container, field.Names[0].Name), nested.Fields, kind)
		}
	}
}

func (r *goReader) add(name *ast.Ident, kind outline.Kind, container string, start, headEnd, end token.Pos) {
	if name.Name == "_" {
		return
	}
	offset, from := r.offset(name.Pos()), r.offset(start)
	line := r.file.LineOf(offset)
	to := max(from, r.offset(headEnd))
	if kind != outline.Function && kind != outline.Method {
		_, lineEnd := r.file.LineSpan(line)
		to = max(from, min(to, lineEnd))
	}
	r.definitions = append(r.definitions, outline.Definition{
		Name: name.Name, Kind: kind, Container: container, Offset: offset,
		Line: line + 1, EndLine: max(line, r.file.LineOf(r.offset(end))) + 1,
		Signature: outline.Signature(r.file.Text[from:to]),
	})
}

// offset converts a position of the only file in a file set.
func (r *goReader) offset(pos token.Pos) int {
	return min(r.skeleton.original(max(int(pos)-1, 0)), len(r.file.Text))
}

func typeName(expr ast.Expr) *ast.Ident {
	switch e := expr.(type) {
	case *ast.Ident:
		return e
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.ParenExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	default:
		return nil
	}
}

func goFlaws(file *source.File) []Flaw {
	_, err := parser.ParseFile(token.NewFileSet(), "", file.Text, parser.SkipObjectResolution)
	list, _ := errors.AsType[scanner.ErrorList](err)
	var flaws []Flaw
	for _, e := range list {
		flaws = append(flaws, Flaw{min(e.Pos.Offset, len(file.Text)), e.Msg, true})
	}
	return flaws
}
