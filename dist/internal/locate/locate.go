// Package locate finds a product's binary, and builds it when omx came from a checkout.
// The current folder plays no part: a project must not choose what omx runs.
package locate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"omx/dist/internal/product"
	"omx/shared/proc"
)

// ErrNotInstalled is wrapped by the error for a product that is nowhere to be found.
var ErrNotInstalled = errors.New("not installed")

// Binary is where a product's program is, or will be after [Binary.Prepare].
type Binary struct {
	Path    string // absolute
	product product.Product
	source  checkout // set when Path has yet to be built from it
}

// Ready reports whether the binary can be run as it is.
func (b Binary) Ready() bool { return b.source == "" }

// Prepare makes the binary ready.
func (b Binary) Prepare(ctx context.Context) error {
	if b.Ready() {
		return nil
	}
	return b.source.build(ctx, b.product)
}

// Find looks for a binary to run now: in the override variable, beside omx,
// in the checkout that omx came from, and on PATH.
func Find(p product.Product) (Binary, error) {
	return find(p, func(checkout) bool { return true })
}

// Installed is [Find] for a path that will be written down. An omx that was installed with
// some of the products does not take the others from its checkout: they were left out.
func Installed(p product.Product) (Binary, error) {
	return find(p, func(source checkout) bool {
		return !slices.ContainsFunc(product.All(), func(other product.Product) bool {
			path, err := proc.Beside(other.Binary)
			return err == nil && path != source.output(other)
		})
	})
}

// Built returns the path of a binary that exists already, for a hook, which has no time to
// build one. Setup builds a checkout's products into the folder of the omx that the hooks run.
func Built(p product.Product) (string, error) {
	binary, err := find(p, func(checkout) bool { return false })
	return binary.Path, err
}

// Self returns an omx that lasts: this one, or under "go run" the one in the checkout's bin.
func Self() (Binary, error) {
	self := product.Product{Name: "omx", Binary: "omx", Module: "dist"}
	if source := ownCheckout(); UnderGoRun() && source.has(self) {
		return source.binary(self), nil
	}
	path, err := os.Executable()
	return Binary{Path: path}, err
}

func (c checkout) binary(p product.Product) Binary {
	if c.isFresh(p) {
		return Binary{Path: c.output(p)}
	}
	return Binary{Path: c.output(p), product: p, source: c}
}

func find(p product.Product, usable func(checkout) bool) (Binary, error) {
	if override := os.Getenv(p.Override); override != "" {
		path, err := exec.LookPath(override)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return Binary{}, fmt.Errorf("%s names no program: %w; correct or unset it", p.Override, err)
		}
		return Binary{Path: path}, nil
	}
	if path, err := proc.Beside(p.Binary); err == nil {
		return Binary{Path: path}, nil
	}
	if source := ownCheckout(); source.has(p) && usable(source) {
		return source.binary(p), nil
	}
	if path, err := exec.LookPath(p.Binary); err == nil && filepath.IsAbs(path) {
		return Binary{Path: path}, nil
	}
	return Binary{}, fmt.Errorf("%s is %w: put it beside omx (\"make install\" in a checkout does), or name it in %s",
		p.Binary, ErrNotInstalled, p.Override)
}

// UnderGoRun reports whether this process's own binary is one that the go command will
// discard: in its work folder (.../b001/exe/omx) or in its cache (.../HASH-d/omx).
func UnderGoRun() bool {
	self, err := os.Executable()
	if err != nil {
		return false
	}
	dir := filepath.ToSlash(filepath.Dir(self))
	hash, cached := strings.CutSuffix(filepath.Base(dir), "-d")
	return strings.HasSuffix(dir, "/b001/exe") || (cached && len(hash) == 64)
}

// Invocation returns shell words that start this omx again, for a suggested command.
func Invocation() string {
	if source := ownCheckout(); source != "" && UnderGoRun() {
		if dir, err := os.Getwd(); err == nil && dir == string(source) {
			return "go run ./dist/cmd/omx"
		}
		return "go run -C " + proc.Quote(string(source)) + " ./dist/cmd/omx"
	}
	return proc.Invocation()
}
