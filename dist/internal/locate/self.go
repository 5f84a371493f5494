package locate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"omx/dist/internal/product"
	"omx/shared/proc"
)

// Self returns an omx that lasts: this one, or under "go run" the one in the checkout's bin.
func Self() (Binary, error) {
	if UnderGoRun() {
		if binary, err := ownCheckout().place(product.Product{Name: "omx", Binary: "omx", Module: "dist"}); err == nil {
			return binary, nil
		}
	}
	path, err := os.Executable()
	return Binary{Path: asReached(path)}, err
}

// asReached spells a program's path through the folder that omx was started from, if a link
// there leads to it. A package manager keeps such links, and replaces the folder behind them.
func asReached(path string) string {
	started, err := exec.LookPath(os.Args[0])
	if err != nil {
		return path
	}
	link, err := filepath.Abs(filepath.Join(filepath.Dir(started), filepath.Base(path)))
	if err != nil || !proc.SameFile(link, path) {
		return path
	}
	return link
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

// InvokedAs returns the value of [proc.InvokedAsVar] that tells the product's binary at path how to
// spell the commands that it suggests. With no omx that lasts, it is left to use its own path.
func InvokedAs(p product.Product, path string) string {
	if UnderGoRun() {
		return ""
	}
	binary, omx := strings.TrimSuffix(filepath.Base(path), ".exe"), proc.Invocation()
	var spellings []string
	for _, command := range p.Commands {
		own := strings.Join(append([]string{binary}, command.Args...), " ")
		spellings = append(spellings, own+"="+omx+" "+command.Name)
	}
	return strings.Join(spellings, "\n")
}
