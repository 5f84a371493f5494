// Package locate finds a product's binary, and builds or downloads one that is missing.
// The current folder plays no part: a project must not choose what omx runs.
package locate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"omx/dist/internal/product"
	"omx/dist/internal/store"
	"omx/shared/proc"
)

// ErrNotInstalled is wrapped by the error for a product that is nowhere to be found.
var ErrNotInstalled = errors.New("not installed")

// Binary is where a product's program is, or will be after [Binary.Prepare].
type Binary struct {
	Path   string   // absolute
	Origin string   // the place that has it, in words
	Passed []string // why each earlier place was passed over; set with an error too
	// Pending says what Prepare has to do first, as a predicate of Path. It is empty if nothing.
	Pending string
	prepare func(context.Context) error
}

// Ready reports whether the binary can be run as it is.
func (b Binary) Ready() bool { return b.prepare == nil }

// Prepare makes the binary ready.
func (b Binary) Prepare(ctx context.Context) error {
	if b.Ready() {
		return nil
	}
	return b.prepare(ctx)
}

// A place is somewhere to look. It returns a [miss] to let the search go on.
type place func(product.Product) (Binary, error)

// A miss says why a place does not have the binary.
type miss string

func (m miss) Error() string { return string(m) }

func missf(format string, args ...any) (Binary, error) {
	return Binary{}, miss(fmt.Sprintf(format, args...))
}

// Find looks for a binary to run now.
func Find(p product.Product) (Binary, error) {
	quick := store.Slot.Check
	return search(p, overridden, inCache(quick), beside, ownCheckout().place, kept(quick), onPath, automatic, keptAnyVersion)
}

// Wanted is [Find] for a user who asks for the download. Stored copies are hashed,
// and the switch for automatic downloads does not apply.
func Wanted(p product.Product) (Binary, error) {
	full := store.Slot.Verify
	return search(p, overridden, inCache(full), beside, ownCheckout().place, kept(full), onPath, downloadable)
}

// Installed is [Find] for a path that will be written down, so it is never one in the cache.
func Installed(p product.Product) (Binary, error) {
	full := store.Slot.Verify
	return search(p, overridden, beside, wholeCheckout, kept(full), keeping(inCache(full)), onPath, keeping(automatic), keptAnyVersion)
}

// Built returns the path of a binary that exists already, for a hook, which has no time to build
// or download one. It prefers what setup wrote down, even if omx has been upgraded since.
// Setup builds a checkout's products into the folder of the omx that the hooks run.
func Built(p product.Product) (string, error) {
	binary, err := search(p, overridden, beside, keptAnyVersion, inCache(store.Slot.Check), onPath)
	return binary.Path, err
}

func search(p product.Product, places ...place) (Binary, error) {
	var passed []string
	noDownload := ""
	for _, look := range places {
		binary, err := look(p)
		if _, missed := errors.AsType[miss](err); !missed {
			binary.Passed = passed
			return binary, err
		}
		passed = append(passed, err.Error())
		if errors.Is(err, errNoDownload) {
			noDownload = "; " + err.Error()
		}
	}
	return Binary{Passed: passed}, fmt.Errorf("%s is %w: put it beside omx (\"make install\" in a checkout does), or name it in %s%s",
		p.Binary, ErrNotInstalled, p.Override, noDownload)
}

// wholeCheckout is the checkout, unless omx was installed with some
// of the products. Then the others were left out on purpose.
func wholeCheckout(p product.Product) (Binary, error) {
	source := ownCheckout()
	if slices.ContainsFunc(product.All(), func(other product.Product) bool {
		path, err := proc.Beside(other.Binary)
		return err == nil && path != source.output(other)
	}) {
		return missf("omx was installed apart from its checkout")
	}
	return source.place(p)
}
