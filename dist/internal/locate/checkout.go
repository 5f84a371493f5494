package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"omx/dist/internal/product"
)

// A checkout is the root folder of this project's source, or "" for none.
type checkout string

// ownCheckout returns the checkout that omx was compiled in.
// A build with -trimpath, as releases and "make install" are, has none.
func ownCheckout() checkout {
	_, file, _, _ := runtime.Caller(0)
	root, found := strings.CutSuffix(file, "/dist/internal/locate/checkout.go")
	if !found || !filepath.IsAbs(root) {
		return ""
	}
	return checkout(filepath.FromSlash(root))
}

func (c checkout) has(p product.Product) bool {
	if c == "" {
		return false
	}
	_, err := os.Stat(filepath.Join(string(c), p.Package()))
	return err == nil
}

func (c checkout) output(p product.Product) string {
	path := filepath.Join(string(c), "bin", p.Binary)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	return path
}

// isFresh reports whether the product's binary in bin/ is newer than all source. Asking the
// go command would add a tenth of a second to every run. A folder's time covers deleted files.
func (c checkout) isFresh(p product.Product) bool {
	built, err := os.Stat(c.output(p))
	if err != nil {
		return false
	}
	err = fs.WalkDir(os.DirFS(string(c)), ".", func(path string, entry fs.DirEntry, err error) error {
		name := entry.Name()
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && (path == "bin" || path == "docs" || name == "testdata" || name[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(name, "_test.go"), path == name && !entry.IsDir() && name != "go.work":
			return nil
		}
		info, err := entry.Info()
		if err == nil && info.ModTime().After(built.ModTime()) {
			return errors.New("changed since the build")
		}
		return err
	})
	return err == nil
}

// build compiles the product into bin/. The binary appears whole, for concurrent runs,
// and is dated from the start of the build, so that an edit made meanwhile counts as newer.
func (c checkout) build(ctx context.Context, p product.Product) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("building %s in %s: %w", p.Binary, c, err)
		}
	}()
	output := c.output(p)
	if err := os.MkdirAll(filepath.Dir(output), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(output), ".build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	fmt.Fprintf(os.Stderr, "omx: building %s\n", output)
	started := time.Now()
	built := filepath.Join(scratch, filepath.Base(output))
	cmd := exec.CommandContext(ctx, "go", "build", "-tags=urfave_cli_no_docs", "-o", built, p.Package())
	cmd.Dir = string(c)
	// The caller's settings may be meant for the command that it is about to run.
	cmd.Env = append(cmd.Environ(), "GOWORK="+filepath.Join(string(c), "go.work"),
		"GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH, "GOFLAGS=-buildvcs=false")
	if log, err := cmd.CombinedOutput(); err != nil {
		return errors.New(strings.TrimSpace(err.Error() + "\n" + string(log)))
	}
	if err := os.Chtimes(built, started, started); err != nil {
		return err
	}
	return os.Rename(built, output)
}
