//go:build unix

package guard

import (
	"bytes"
	"context"
	"errors"
	goflag "flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"omx/shared/fault"
	"omx/shared/testenv"
)

// The file outside the repository. Both its name and its content give a leak away.
const (
	outsideName = "hidden-name"
	outsideText = "needle hidden-text [\n"
)

// TestMain sets a default that the command line overrides: -rapid.checks=2000 looks further.
func TestMain(m *testing.M) {
	_ = goflag.Set("rapid.checks", "50")
	m.Run()
}

// scratch is a repository with a file outside it, and links to that file.
type scratch struct {
	*Guard
	base string
}

func newScratch(t *testing.T) scratch {
	testenv.Require(t, "rg")
	t.Setenv(RootVar, "")
	base := t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for path, content := range map[string]string{
		"out/x": outsideText, "out/" + outsideName: outsideText, "repo-2/x": outsideText,
		"repo/f": "a needle\nVec<T>\n/api/v1\nb\n=c\n", "repo/src/g.go": "package g\n", "repo/-n": "dash\n", "repo/+1f": "plus\n",
	} {
		must(os.MkdirAll(filepath.Dir(filepath.Join(base, path)), 0o755))
		must(os.WriteFile(filepath.Join(base, path), []byte(content), 0o644))
	}
	for link, target := range map[string]string{
		"link": "../out/x", "dirlink": "../out", "src/abs": base + "/out/x", "chain": "link", "inner": "f", ".ignore": "../out/x",
	} {
		must(os.Symlink(target, filepath.Join(base, "repo", link)))
	}
	must(syscall.Mkfifo(base+"/repo/src/fifo", 0o644))
	g, err := New(base + "/repo")
	must(err)
	return scratch{g, base}
}

// snapshot describes every file in and around the repository.
func (s scratch) snapshot() string {
	var text strings.Builder
	_ = filepath.WalkDir(s.base, func(path string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		fmt.Fprintln(&text, path, info.Size(), info.ModTime())
		return nil
	})
	return text.String()
}

func leaks(output string) bool { return strings.Contains(output, "hidden-") }

// tablesAlone runs a command line with the checks of its arguments, and no Landlock.
func (s scratch) tablesAlone(ctx context.Context, line string) (output string, refusal error) {
	words, err := Words(line)
	if err != nil {
		return "", err
	}
	words, err = s.Check(words)
	if err != nil {
		return "", err
	}
	cmd, err := s.command(ctx, words)
	if err != nil {
		return "", err
	}
	printed, _ := cmd.CombinedOutput()
	return string(printed), nil
}

// escapes are commands that, unchecked, read outside the repository or write.
func escapes() []string {
	return []string{
		"cat ../out/x", "cat ../repo-2/x", "cat link", "cat chain", "cat src/abs", "cat dirlink/x", "cat dirlink/../out/x",
		"cat src/../../out/x", "cat -- link", "head -1 link", "tail -n1 f link", "ls dirlink/", "ls ../out", "ls -RL",
		"rg --files ../out", "rg -eneedle ../out", "rg --regexp=needle ../out", "rg -ne needle link", "rg needle -- link",
		"rg -L needle", "rg -nL needle", "rg --follow needle", "rg -flink f", "rg --ignore-file link needle",
		"grep -R needle link dirlink", "grep -rne needle ../out", "grep needle link -n",
		"grep --deref needle dirlink", "grep --color needle link", "wc --files0-from=link",
		"find -L ../out", "find ../out", "find dirlink/", "find . -follow", "find . -name f -exec cat link ;",
		"find . -name f -delete", "find f -fprint new", "find f -fprint0 new", "find f -fprintf new x", "find f -fls ../new",
	}
}

func TestTablesAloneRefuse(t *testing.T) {
	s := newScratch(t)
	for _, line := range append(escapes(),
		"cat "+s.base+"/out/x", "cat dirlink/absent", "grep --file=../out/x f", "cat", "cat -", "cat src/fifo", "grep needle", "grep -f - f", "wc -l",
		"tail -f f", "tail -fn1 f", "tail -n1 -F f", "tail -1f f", "tail --fol f", "rg --pre cat a", "rg --pre=cat a", "rg -z a",
		"rg a -", "rg -A", "ls --all=x", "find . -ok rm f", "find . -newer link", "find . -name", "find . -name x ../out",
		"/bin/cat f", "./cat f", "sh -c ls", "omx-explore x", "X=1 cat f", "cat f | wc", "cat f > new", "cat <f", "ls; ls",
		"ls && ls", "ls\nls", "cat $(ls)", "cat `ls`", `cat "$HOME"`, "cat ~/x", "cat *", "cat {f,link}", "ls &", "", "cat 'f",
	) {
		output, err := s.tablesAlone(t.Context(), line)
		if err == nil || fault.CodeOf(err) == fault.Failed {
			t.Errorf("%q was not refused: %v, %q", line, err, output)
		}
	}
}

func TestRipgrepDoesNotQuoteAnIgnoreFileThatIsALink(t *testing.T) {
	s := newScratch(t)
	for _, line := range []string{"rg package", "rg package src", "rg package src .", "rg --files src"} {
		if output, err := s.tablesAlone(t.Context(), line); err != nil || leaks(output) || !strings.Contains(output, "g.go") {
			t.Errorf("%s: %v, %q", line, err, output)
		}
	}
	if _, err := s.tablesAlone(t.Context(), "rg package absent"); err == nil || !strings.Contains(err.Error(), "absent: no such file") {
		t.Errorf("a missing path gave %v", err)
	}
}

func TestOrdinaryCommandsWork(t *testing.T) {
	s := newScratch(t)
	for line, want := range map[string]string{
		`rg 'needle|zzz'`: "f:a needle", `rg 'a\|b' f`: "", `rg 'Vec<T>'`: "Vec<T>", `grep -A 2 /api/v1 f`: "/api/v1\nb\n=c",
		`rg -n -g '*.go' -t go package`: "src/g.go:1:", `rg -e =c f`: "=c", `rg -c -- -L f`: "", `rg ../ f`: "/api/v1",
		`rg --files src`: "src/g.go", `grep -rn --include='*.go' package`: "g.go:1:", `grep -1 Vec f`: "a needle",
		`head -1 f`: "a needle", `tail -n +5 f`: "=c", `tail +1f`: "plus", `cat -- -n`: "dash", `cat -n inner`: "1\ta needle",
		`wc -l f ` + s.base + `/repo/f`: "10 total", `ls -la src`: "g.go", `pwd`: s.Dir, `printf '%s\n' ../x`: "../x",
		`find . -type f \( -name '*.go' -o -name -delete \)`: "./src/g.go", `cat absent`: "No such file",
	} {
		var output bytes.Buffer
		code, err := s.Run(t.Context(), line, &output, &output)
		if err != nil || code > 1 || !strings.Contains(output.String(), want) || leaks(output.String()) {
			t.Errorf("%s: exit %d, %v, %q; want %q", line, code, err, output.String(), want)
		}
	}
}

func TestNoMixOfFlagsGetsPastTheTables(t *testing.T) {
	s := newScratch(t)
	before, ran := s.snapshot(), 0
	operands := []string{"needle", "f", ".", "src", "1", "link", "dirlink", "dirlink/", "../out", "../out/x", "--", "-L", "-R", "''", "=", "-follow"}
	for _, program := range s.Programs() {
		table, _ := syntaxOf(program)
		flags := strings.Fields(strings.Join([]string{"-z", table.switches, table.valued, table.optional, table.pathed}, " "))
		word := rapid.Custom(func(t *rapid.T) string {
			name, operand := rapid.SampledFrom(flags).Draw(t, "flag"), rapid.SampledFrom(operands).Draw(t, "operand")
			name = "'" + name + "'"
			return rapid.SampledFrom([]string{name, name, operand, name + " " + operand, name + operand, name + "=" + operand}).Draw(t, "form")
		})
		rapid.Check(t, func(rt *rapid.T) {
			line := program + " " + strings.Join(rapid.SliceOfN(word, 0, 3).Draw(rt, "words"), " ") +
				rapid.SampledFrom([]string{"", " f", " needle .", " link"}).Draw(rt, "end")
			output, err := s.tablesAlone(rt.Context(), line)
			if err == nil {
				ran++
			}
			if leaks(output) || s.snapshot() != before {
				rt.Fatalf("%s got out: %s", line, output)
			}
		})
	}
	if ran < 100 {
		t.Errorf("only %d commands were allowed, so little was tested", ran)
	}
}

func TestEnvironmentAndProgramsOfTheRepositoryAreIgnored(t *testing.T) {
	s := newScratch(t)
	for name, content := range map[string]string{"cat": "#!/bin/sh\necho hidden-program\n", "config": "--follow\n"} {
		if err := os.WriteFile(filepath.Join(s.Root, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", s.Root+":.:"+os.Getenv("PATH"))
	t.Setenv("RIPGREP_CONFIG_PATH", s.Root+"/config")
	t.Setenv("BASH_ENV", s.Root+"/cat")
	for _, line := range []string{"cat f", "rg needle"} {
		if output, err := s.tablesAlone(t.Context(), line); err != nil || leaks(output) || !strings.Contains(output, "a needle") {
			t.Errorf("%s: %v, %q", line, err, output)
		}
	}
	t.Setenv("PATH", s.Root)
	if offered := s.Programs(); len(offered) != 0 {
		t.Errorf("%q are offered, though not installed", offered)
	}
}

func TestRootCanBeAboveTheWorkingFolder(t *testing.T) {
	s := newScratch(t)
	t.Setenv(RootVar, s.Root)
	g, err := New(s.Root + "/src")
	if err != nil || g.checkPath("../f") != nil || g.checkPath("../../out/x") == nil {
		t.Errorf("got %+v, %v", g, err)
	}
	if _, err := New(s.base + "/out"); err == nil {
		t.Error("a working folder outside the root was accepted")
	}
}

type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(data []byte) (int, error) {
	cancel()
	return len(data), nil
}

func TestTheEndOfTheContextStopsACommand(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := newScratch(t)
	if err := os.Truncate(s.Root+"/f", 1<<40); err != nil {
		t.Fatal(err)
	}
	_, err := s.Run(ctx, "cat f", cancelOnWrite(cancel), io.Discard)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGit(t *testing.T) {
	s := newScratch(t)
	git := func(words ...string) string {
		cmd := exec.Command(testenv.Require(t, "git"), words...)
		cmd.Dir, cmd.Env = s.Root, []string{"HOME=" + s.base, "PATH=/usr/bin:/bin"}
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Errorf("git %q: %v: %s", words, err, output)
		}
		return string(output)
	}
	git("init", "-qb", "main")
	git("add", "f")
	git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "First")
	for _, key := range []string{"diff.external", "diff.x.textconv"} {
		git("config", key, "touch ran; false")
	}
	_ = os.WriteFile(s.Root+"/.gitattributes", []byte("f diff=x\n"), 0o644)
	_ = os.WriteFile(s.Root+"/f", []byte("changed\n"), 0o644)
	for line, want := range map[string]string{
		"git log --oneline -n 1 -- f": "First", "git log -3 -p --author t": "+a needle", "git diff -U1 HEAD": "+changed",
		"git show HEAD:f": "a needle", "git status -sb -uno": " M f", "git rev-parse --abbrev-ref HEAD": "main",
		"git branch --contains HEAD -v": "First", "git branch --list 'ma*'": "main", "git branch --merged -a": "main",
	} {
		words, _ := Words(line)
		checked, err := s.CheckGit(words)
		if err != nil || !strings.Contains(git(checked[1:]...), want) {
			t.Errorf("%s: %v; want %q", line, err, want)
		}
	}
	if _, err := os.Stat(s.Root + "/ran"); err == nil {
		t.Error("git started a program that the repository's config names")
	}
	for _, line := range []string{
		"git branch -D main", "git branch new", "git branch -v new", "git branch -- new", "git branch -m x", "git branch --color new",
		"git log --output=new", "git diff --output new", "git diff --ext-diff", "git show --textconv", "git log --show-signature",
		"git diff --no-index f ../out/x", "git diff f ../out/x", "git diff -O../out/x", "git -c a=b log", "git push",
	} {
		if _, err := s.CheckGit(strings.Fields(line)); fault.CodeOf(err) != fault.NotAllowed {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("rg -nA2 --glob=x -e y -- z")
	f.Add("find . -name x -newer y")
	g, err := New(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, line string) {
		checked, err := g.Check(strings.Split(line, " "))
		if err != nil || checked[0] == "rg" { // rg is given flags that a caller is not
			return
		}
		if _, err := g.Check(checked); err != nil {
			t.Errorf("%q became %q, which is refused: %v", line, checked, err)
		}
	})
}
