package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"omx/dist/internal/product"
	"omx/dist/internal/store"
	"omx/shared/proc"
	"omx/shared/version"
)

func overridden(p product.Product) (Binary, error) {
	override := os.Getenv(p.Override)
	if override == "" {
		return missf("%s is not set", p.Override)
	}
	path, err := exec.LookPath(override)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Binary{}, fmt.Errorf("%s names no program: %w; correct or unset it", p.Override, err)
	}
	return Binary{Path: path, Origin: "named by " + p.Override}, nil
}

func beside(p product.Product) (Binary, error) {
	path, err := proc.Beside(p.Binary)
	if err != nil {
		return missf("it is not beside omx")
	}
	return Binary{Path: asReached(path), Origin: "beside omx"}, nil
}

func (c checkout) place(p product.Product) (Binary, error) {
	if !c.has(p) {
		return missf("this omx came from no checkout")
	}
	binary := Binary{Path: c.output(p), Origin: "from the checkout that omx came from"}
	if !c.isFresh(p) {
		binary.Pending = "is missing or older than its source; omx builds it on first use"
		binary.prepare = func(ctx context.Context) error { return c.build(ctx, p) }
	}
	return binary, nil
}

func onPath(p product.Product) (Binary, error) {
	path, err := exec.LookPath(p.Binary)
	if err != nil || !filepath.IsAbs(path) {
		return missf("it is not on PATH")
	}
	if slot, err := store.Kept(p.Binary); err == nil && proc.SameFile(path, slot.Path) {
		return missf("what is on PATH is setup's copy")
	}
	return Binary{Path: path, Origin: "on PATH"}, nil
}

// A check returns the version of the sound binary in a slot.
type check func(store.Slot) (string, error)

func inCache(check check) place { return stored("the verified cache", store.Cached, check) }

func kept(check check) place { return stored("setup's copies", store.Kept, check) }

// keptAnyVersion also takes the copy that an earlier omx set up.
func keptAnyVersion(p product.Product) (Binary, error) {
	return kept(func(slot store.Slot) (string, error) {
		_, err := slot.Check()
		return version.Version, err
	})(p)
}

func stored(name string, slotOf func(binary string) (store.Slot, error), check check) place {
	return func(p product.Product) (Binary, error) {
		slot, err := slotOf(p.Binary)
		if err != nil {
			return missf("%v", err)
		}
		held, err := check(slot)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return missf("it is not in %s (%s)", name, filepath.Dir(slot.Path))
		case err != nil:
			return missf("%v", err)
		case held != version.Version:
			return missf("%s is version %s", slot.Path, held)
		}
		return Binary{Path: slot.Path, Origin: "in " + name}, nil
	}
}

// keeping turns a place that leads into the cache into one that leads to setup's copy.
func keeping(cache place) place {
	return func(p product.Product) (Binary, error) {
		cached, err := cache(p)
		if err != nil {
			return cached, err
		}
		slot, err := store.Kept(p.Binary)
		if err != nil {
			return Binary{}, err
		}
		state := "is not there yet"
		if held, err := slot.Check(); err == nil && held != version.Version {
			state = "is version " + held + ", and omx is " + version.Version
		} else if !errors.Is(err, fs.ErrNotExist) {
			state = "is damaged"
		}
		copyOver := func(ctx context.Context) error {
			if err := cached.Prepare(ctx); err != nil {
				return err
			}
			content, err := os.ReadFile(cached.Path)
			if err != nil {
				return err
			}
			return slot.Put(ctx, content)
		}
		return Binary{Path: slot.Path, Origin: cached.Origin, Pending: state + "; " + Invocation() + " setup installs it", prepare: copyOver}, nil
	}
}
