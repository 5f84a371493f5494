package locate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"omx/dist/internal/product"
	"omx/dist/internal/release"
	"omx/dist/internal/store"
	"omx/shared/version"
)

// AutoFetchVar switches off every download but that of "omx install" when it is 0.
const AutoFetchVar = "OMX_NATIVE_AUTO_FETCH"

const errNoDownload = miss("it is not downloaded")

// ErrDownload is wrapped by the error of a download that failed.
var ErrDownload = errors.New("could not be downloaded")

func automatic(p product.Product) (Binary, error) {
	setting := strings.TrimSpace(os.Getenv(AutoFetchVar))
	if slices.Contains([]string{"0", "false", "no", "off"}, strings.ToLower(setting)) {
		return Binary{}, fmt.Errorf("%w, because %s is %s", errNoDownload, AutoFetchVar, setting)
	}
	return downloadable(p)
}

func downloadable(p product.Product) (Binary, error) {
	source, err := release.NewSource()
	if errors.Is(err, release.ErrNoAddress) {
		return Binary{}, fmt.Errorf("%w, because %w", errNoDownload, err)
	}
	if err != nil {
		return Binary{}, downloadError(p, err)
	}
	slot, err := store.Cached(p.Binary)
	if err != nil {
		return Binary{}, downloadError(p, err)
	}
	return Binary{
		Path:    slot.Path,
		Origin:  "from " + source.String(),
		Pending: "is not there yet; omx downloads it on first use",
		prepare: func(ctx context.Context) error { return download(ctx, source, p, slot) },
	}, nil
}

func download(ctx context.Context, source *release.Source, p product.Product, slot store.Slot) error {
	meter := newMeter(os.Stderr, "omx: downloading "+p.Binary)
	content, err := source.Fetch(ctx, p.Binary, meter.show)
	meter.clear()
	if err == nil {
		err = slot.Put(ctx, content)
	}
	if err != nil {
		return downloadError(p, err)
	}
	fmt.Fprintf(os.Stderr, "omx: downloaded %s %s (%.1f MB, SHA-256 verified)\n", p.Binary, version.Version, megabytes(meter.total))
	return nil
}

func downloadError(p product.Product, cause error) error {
	return fmt.Errorf("%s %w, and was not installed: %w", p.Binary, ErrDownload, cause)
}
