package symbols

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"testing"

	"omx/mcp-codeintel/internal/source"
)

func read(t testing.TB, path string) *source.File {
	t.Helper()
	file, err := source.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// declaredBy lists, from a full parse, the names outside function bodies and values.
func declaredBy(t *testing.T, file *source.File) []string {
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, "", file.Text, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	add := func(node ast.Node, names ...*ast.Ident) {
		for _, name := range names {
			if name.Name != "_" {
				all = append(all, fmt.Sprint(name.Name, " ", files.PositionFor(name.Pos(), false).Line, "-", files.PositionFor(node.End(), false).Line))
			}
		}
	}
	ast.Inspect(tree, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			add(n, n.Name)
		case *ast.ValueSpec:
			add(n, n.Names...)
		case *ast.TypeSpec:
			add(n, n.Name)
			return true
		case *ast.Field:
			add(n, n.Names...)
			return true
		case *ast.File, *ast.GenDecl, *ast.StructType, *ast.InterfaceType:
			return true
		case *ast.FieldList:
			return file.Text[n.Opening-1] == '{'
		}
		return false
	})
	return all
}

func TestGoEqualsAFullParse(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src/net/http/*.go"))
	total := 0
	for _, path := range paths {
		file := read(t, path)
		list := Of(file)
		var got []string
		for _, d := range list.Definitions {
			got = append(got, fmt.Sprint(d.Name, " ", d.Line, "-", d.EndLine))
		}
		if want := declaredBy(t, file); !list.Exact || !slices.Equal(got, want) {
			t.Errorf("%s: got %v\nwant %v", path, got, want)
		}
		total += len(got)
	}
	t.Log(total, "declarations")
	if total < 1000 {
		t.Error("net/http was not found")
	}
}

func TestBrokenGoKeepsItsOtherDeclarations(t *testing.T) {
	list := Of(source.New("a.go", []byte("func A() {}\n\nfunc B( {\n}\n\ntype C int\n")))
	if list.Exact || len(list.Definitions) < 2 || list.Definitions[0].Name != "A" {
		t.Errorf("got %+v", list)
	}
}

func FuzzOf(f *testing.F) {
	f.Add("a.go", []byte("package a\ntype T struct{ x int }\nfunc (t *T) F() { _ = T{} }\n"))
	f.Add("a.py", []byte("class A:\n  def f(): pass\ntype X[T] = int\na, b = c = 1\n"))
	f.Add("a.cpp", []byte("int (*f)(int); void A<T>::g() {} struct a { int b; } c;"))
	f.Add("a.h", []byte("class API A { int f() const LOCKS(a) {} int b_ BY(a); };"))
	f.Add("a.ts", []byte("const {a, b: c} = d; A.prototype.b = () => 1; enum E { F }"))
	f.Fuzz(func(t *testing.T, name string, text []byte) {
		file := source.New(name, text)
		for _, d := range Of(file).Definitions {
			if d.Offset > len(file.Text) || d.Line < 1 || d.EndLine < d.Line || d.EndLine > file.LineCount() {
				t.Fatalf("impossible definition: %+v", d)
			}
		}
	})
}

// BenchmarkGoFile has a target of 30 ms for these 4,000 lines.
func BenchmarkGoFile(b *testing.B) {
	file := read(b, filepath.Join(build.Default.GOROOT, "src/net/http/server.go"))
	for b.Loop() {
		Of(source.New(file.Path, file.Text))
	}
}
