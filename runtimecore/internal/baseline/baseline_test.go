package baseline

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"omx/shared/testenv"
)

func TestRemovedAndSkippedTestsAreNamed(t *testing.T) {
	for _, c := range []struct{ path, before, after, want string }{
		{"a_test.go", "func TestA(t *T) {\n}\nfunc TestB(t *T) {\n}", "func TestA(t *T) {\n}\n/*\nfunc TestB(t *T) {\n}\n*/", "edited; tests removed: TestB"},
		{"b_test.go", "func TestA(t *T) {\n\tt.Skip()\n}", "func TestA(t *T) {\n\tt.SkipNow()\n\tt.Skip()\n}", "edited; newly skipped: TestA"},
		{"c_test.go", "package c", "//go:build never\npackage c", "edited; newly skipped: the whole file (//go:build never)"},
		{"d_test.go", "func TestA(t *T) {\n\tt.Skip()\n}", "func TestA(t *T) {\n\tt.Skip()\n}\nfunc TestB(t *T) {}", "edited"},
		{"test_a.py", "def test_a():\ndef test_b():", "\ufeff@pytest.mark.skip(reason='x')\r\ndef test_a():\r\n# def test_b():", "edited; tests removed: test_b; newly skipped: test_a"},
		{"a.test.ts", "it('adds', f)\ntest(`carries`, f)", "it.skip('adds', f)\ntest(`carries`, f)", "edited; newly skipped: adds"},
		{"b.test.js", "it('adds', f)", "it.only('adds', f)", "edited; newly skipped: all but the focused tests"},
		{"src/lib.rs", "fn f() {}\n#[cfg(test)]\n#[test]\nfn a() {}", "fn f() {}\n#[cfg(test)]\n#[test]\n#[ignore]\nfn a() {}", "edited; newly skipped: a"},
		{"src/code.rs", "fn f() {1}\n#[test]\nfn a() {}", "fn f() {2}\n#[test]\nfn a() {}", ""},
		{"src/gone.rs", "fn f() {}\n#[test]\nfn a() {}", "fn f() {}", "deleted; tests removed: a"},
		{"CartTest.java", "@Test\nvoid adds() {}", "@Disabled\n@Test\nvoid adds() {}", "edited; newly skipped: adds"},
		{"spec/a_spec.rb", "it 'adds' do", "xit 'adds' do", "edited; newly skipped: adds"},
		{"a_test.cc", "TEST(Cart, Adds) {", "TEST(Cart, DISABLED_Adds) {", "edited; newly skipped: Adds"},
		{"package.json", `{"scripts":{"test":"jest"}}`, `{"scripts":{"test":"true"}}`, "edited"},
		{"testdata/want.txt", "3", "4", "edited"},
		{"tools/ci", "#!/bin/sh\nfalse", "#!/bin/sh\ntrue", "edited"},
		{"total.txt", "41", "42", ""},
	} {
		root := t.TempDir()
		take := func(content string, earlier Baseline) Baseline {
			location := filepath.Join(root, c.path)
			testenv.Must(t, os.MkdirAll(filepath.Dir(location), 0o700), os.WriteFile(location, []byte(content), 0o600))
			taken, err := Take(t.Context(), root, Scope{Checks: []string{"cd tools && timeout 9 ./ci | tail", "grep -q 42 total.txt"}}, earlier)
			testenv.Must(t, err)
			return taken
		}
		before := take(c.before, nil)
		want := fmt.Sprintf("[%s (%s)]", c.path, c.want)
		if c.want == "" {
			want = "[]"
		}
		if got := fmt.Sprint(Changes(before, take(c.after, before), nil)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAWiderScopeKeepsWhatWasRecorded(t *testing.T) {
	root := t.TempDir()
	write := func(name, content string) {
		testenv.Must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	write("a_test.go", "1")
	write("spec.md", "1")
	before, err := Take(t.Context(), root, Scope{}, nil)
	testenv.Must(t, err)
	write("a_test.go", "2")
	write("b_test.go", "2")
	wider := Scope{Protect: []string{"*.md"}}
	before, err = before.Widen(t.Context(), root, Scope{}, wider)
	testenv.Must(t, err)
	after, err := Take(t.Context(), root, wider, before)
	testenv.Must(t, err)
	if got := fmt.Sprint(Changes(before, after, wider.Protect)); got != "[a_test.go (edited) b_test.go (added)]" {
		t.Errorf("got %s", got)
	}
}

func TestAProgramWrittenLaterIsNamed(t *testing.T) {
	env := testenv.New(t)
	env.Write(filepath.Join(env.Bin, "pytest"), "#!/bin/sh\n")
	t.Setenv("PATH", env.Bin)
	checks := []string{"timeout 60 pytest -q"}
	testenv.Want(t, fmt.Sprint(NewPrograms(checks, time.Now().Add(-time.Hour))), "bin/pytest (new program on PATH)")
	testenv.Want(t, fmt.Sprint(NewPrograms(checks, time.Now().Add(time.Hour))), "[]")
}
