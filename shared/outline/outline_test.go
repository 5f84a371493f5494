package outline

import (
	"bytes"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each file in testdata is source code, a line of dashes, and its outline.
func samples(t testing.TB) map[string][2]string {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	all := map[string][2]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source, want, _ := strings.Cut(string(content), "\n----\n")
		all[strings.TrimSuffix(filepath.Base(path), ".txt")] = [2]string{source + "\n", want}
	}
	return all
}

func render(definitions []Definition) string {
	var text strings.Builder
	for _, d := range definitions {
		fmt.Fprintf(&text, "%d-%d %s %s | %s\n", d.Line, d.EndLine, d.Kind, Qualify(d.Container, d.Name), d.Signature)
	}
	return text.String()
}

func TestSamples(t *testing.T) {
	for name, sample := range samples(t) {
		source, want := sample[0], sample[1]
		for form, text := range map[string]string{
			"plain":        source,
			"BOM and CRLF": "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"),
		} {
			definitions := File(name, []byte(text))
			if got := render(definitions); got != want {
				t.Errorf("%s, %s: got\n%swant\n%s", name, form, got, want)
			}
			for _, d := range definitions {
				if !strings.HasPrefix(text[d.Offset:], d.Name) {
					t.Errorf("%s, %s: %s is not at its offset", name, form, d.Name)
				}
			}
		}
	}
}

func TestCodeKeepsOnlyCode(t *testing.T) {
	for name, source := range map[string]string{
		"a.go":    "yes(`no\nno`, \"no\\\"no\", '\"') // no\n/* no */ yes",
		"a.ts":    "yes(`no ${yes(`no`)} no`, /no'[/]no/)",
		"a.py":    "f'no {yes} {{no}}' # no\n'''no\n'no''' + yes",
		"a.rs":    "fn f<'a>(yes: &'a str) { r#\"no\"no\"#; /* /* no */ no */ yes }",
		"a.cpp":   "yes(R\"x(no)\"no)x\", 1'000, yes)",
		"a.rb":    "yes(<<~TEXT) # no\n  no\nTEXT\n\"no #{yes}\"\n=begin\nno\n=end",
		"a.lua":   "yes [==[no]]no]==] --[[no\nno]] yes -- no",
		"a.sh":    "echo $# yes \"no $(yes \"no\")\" 'no\\' # no",
		"a.swift": "yes(\"no \\(yes) no\")",
	} {
		code := string(Code(name, []byte(source)))
		if strings.Contains(code, "no") || strings.Count(code, "yes") != 2 {
			t.Errorf("%s: %q became %q", name, source, code)
		}
	}
}

func TestUnknownLanguage(t *testing.T) {
	if Language("notes.txt") != "" || File("notes.txt", []byte("def f():\n")) != nil {
		t.Error("a text file has an outline")
	}
	if got := Language("MAIN.PY"); got != "python" {
		t.Errorf("MAIN.PY is %q", got)
	}
}

func FuzzFile(f *testing.F) {
	for name, sample := range samples(f) {
		f.Add(name, []byte(sample[0]))
	}
	f.Fuzz(func(t *testing.T, name string, source []byte) {
		lines := bytes.Count(source, []byte("\n")) + 1
		if code := Code(name, source); len(code) != len(source) || bytes.Count(code, []byte("\n"))+1 != lines {
			t.Fatalf("masking moved the text: %q", code)
		}
		for _, d := range File(name, source) {
			if d.Name == "" || d.Line > d.EndLine || d.EndLine > lines || d.Offset >= len(source) {
				t.Fatalf("impossible definition: %+v", d)
			}
		}
	})
}

func BenchmarkFile(b *testing.B) {
	source, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src/net/http/server.go"))
	if err != nil {
		b.Skip(err)
	}
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		File("server.go", source)
	}
}

func TestImportsAreNoDefinitions(t *testing.T) {
	for name, code := range map[string]string{
		"a.js":  "const a = require('a');\nconst { b } = require('b');\nvar c = require('c').C\nlet d = await import('d');\nconst log = require('debug')('shop');\n",
		"a.lua": "local a = require('a')\nlocal b = require \"b\"\nlocal log = require('log').new()\n",
	} {
		if got := File(name, []byte(code)); len(got) != 1 || got[0].Name != "log" {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
