package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const maxRedirects = 10

// get returns at most limit bytes from an address, and with an error what it had by then.
// A slow server may take as long as it needs, but not a silent one.
func (s *Source) get(ctx context.Context, address *url.URL, limit int64, progress func(got int64)) ([]byte, error) {
	if err := checkAddress(address); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(s.patience, func() { cancel(fmt.Errorf("the server was silent for %v", s.patience)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "omx/"+s.version)
	// The checksum is of the file as stored, so it must not be decoded on the way.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := (&http.Client{CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper repeats the address, with its query
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}

	body := &arrivals{notify: func(got int64) {
		silence.Reset(s.patience)
		progress(got)
	}}
	_, err = io.Copy(body, io.LimitReader(response.Body, limit))
	return body.data.Bytes(), err
}

// arrivals collects a body, and reports its length as it grows.
type arrivals struct {
	data   bytes.Buffer
	notify func(got int64)
}

func (a *arrivals) Write(p []byte) (int, error) {
	n, err := a.data.Write(p)
	a.notify(int64(a.data.Len()))
	return n, err
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return fmt.Errorf("a redirect from HTTPS to %s is refused", show(next.URL))
	}
	return checkAddress(next.URL)
}

func checkAddress(address *url.URL) error {
	if address.Scheme == "https" || (address.Scheme == "http" && isLoopback(address.Hostname())) {
		return nil
	}
	return fmt.Errorf("%s is refused: downloads need HTTPS, except on loopback", show(address))
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && ip.IsLoopback())
}

// show leaves out the parts of an address that can hold a mirror's credentials.
func show(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}
