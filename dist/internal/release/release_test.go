package release

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"omx/shared/testenv"
	"omx/shared/version"
)

// program returns a Go program for this platform: the test itself.
func program(t *testing.T) []byte {
	path, err := os.Executable()
	testenv.Must(t, err)
	content, err := os.ReadFile(path)
	testenv.Must(t, err)
	return content
}

// tarball holds an entry, after one with a name that leads out of any folder.
func tarball(t testing.TB, entry tar.Header, content []byte) []byte {
	var archive bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	testenv.Must(t, err)
	w := tar.NewWriter(zipped)
	entry.Size = int64(len(content))
	testenv.Must(t, w.WriteHeader(&tar.Header{Name: "../outside"}), w.WriteHeader(&entry))
	_, err = w.Write(content)
	testenv.Must(t, err, w.Close(), zipped.Close())
	return archive.Bytes()
}

func zipFile(t testing.TB, name string, content []byte) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	file, err := w.CreateHeader(&zip.FileHeader{Name: name})
	testenv.Must(t, err)
	_, err = file.Write(content)
	testenv.Must(t, err, w.Close())
	return archive.Bytes()
}

// A site is a release of one binary, which a test may spoil before it is served.
type site struct {
	Manifest
	archive []byte
	send    http.HandlerFunc // answers for the archive, if set
}

func (s *site) pack(archive []byte) {
	s.archive = archive
	s.Manifest = Manifest{Format: 1, Version: version.Version, Assets: []Asset{{
		Product: "demo", Platform: Host(), BinaryPath: "demo", URL: "files/demo",
		SHA256: fmt.Sprintf("%X", sha256.Sum256(archive)), Size: int64(len(archive)),
	}}}
}

func (s *site) source(t *testing.T) *Source {
	mux := http.NewServeMux()
	mux.HandleFunc("/v/"+ManifestName, func(w http.ResponseWriter, _ *http.Request) { _ = json.MarshalWrite(w, s.Manifest) })
	mux.Handle("/v/moved", http.RedirectHandler("/v/files/demo", http.StatusFound))
	mux.HandleFunc("/v/files/demo", func(w http.ResponseWriter, r *http.Request) {
		if s.send != nil {
			s.send(w, r)
			return
		}
		_, _ = w.Write(s.archive)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv(manifestVar, "")
	t.Setenv(baseVar, " "+server.URL+"/v/ ")
	source, err := NewSource()
	testenv.Must(t, err)
	return source
}

func TestFetch(t *testing.T) {
	binary := program(t)
	sound := tarball(t, tar.Header{Name: "./demo"}, binary)
	foreign := bytes.ReplaceAll(binary, []byte("build\tGOOS="+runtime.GOOS), []byte("build\tGOOS="+strings.ToUpper(runtime.GOOS)))
	cases := map[string]struct {
		spoil func(*site)
		want  string // part of the error, or "" for success
	}{
		"tar.gz":     {func(*site) {}, ""},
		"zip":        {func(s *site) { s.pack(zipFile(t, "demo", binary)) }, ""},
		"redirected": {func(s *site) { s.Assets[0].URL = "moved" }, ""},
		"labelled as gzip": {func(s *site) {
			s.send = func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", "gzip")
				_, _ = w.Write(sound)
			}
		}, ""},
		"short file": {func(s *site) { s.archive = sound[:1000] }, "ended after 1000 of"},
		"cut connection": {func(s *site) {
			s.send = func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", fmt.Sprint(len(sound)))
				_, _ = w.Write(sound[:9000])
			}
		}, "ended after 9000 of"},
		"too long":        {func(s *site) { s.Assets[0].Size = 10 }, "longer than the manifest's 10 bytes"},
		"corrupted":       {func(s *site) { s.archive = bytes.Replace(sound, []byte("outside"), []byte("inside."), 1) }, "SHA-256 mismatch"},
		"no checksum":     {func(s *site) { s.Assets[0].SHA256 = "" }, "SHA-256 mismatch"},
		"huge":            {func(s *site) { s.Assets[0].Size = 1 << 40 }, "the limit is"},
		"gone":            {func(s *site) { s.Assets[0].URL = "gone?token=secret" }, "/v/gone: the server answered 404"},
		"local file":      {func(s *site) { s.Assets[0].URL = "file:///demo" }, "need HTTPS"},
		"other version":   {func(s *site) { s.Version = "9.9.9" }, `for version "9.9.9"`},
		"later format":    {func(s *site) { s.Format = 2 }, "manifest_version is 2"},
		"not listed":      {func(s *site) { s.Assets[0].Arch = "mips" }, "has no demo for " + Host().String()},
		"listed wrongly":  {func(s *site) { s.pack(tarball(t, tar.Header{Name: "demo"}, foreign)) }, "wrong platform"},
		"not a program":   {func(s *site) { s.pack(zipFile(t, "demo", []byte("text"))) }, "not a Go program"},
		"not an archive":  {func(s *site) { s.pack([]byte("<html>sign in</html>")) }, "cannot be read"},
		"binary left out": {func(s *site) { s.Assets[0].BinaryPath = "other" }, `does not hold "other"`},
		"link": {func(s *site) {
			s.pack(tarball(t, tar.Header{Name: "demo", Typeflag: tar.TypeSymlink, Linkname: "other"}, nil))
		}, "not a regular file"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := &site{}
			s.pack(sound)
			c.spoil(s)
			var reported int64
			got, err := s.source(t).Fetch(t.Context(), "demo", func(got, _ int64) { reported = got })
			if c.want == "" && (err != nil || !bytes.Equal(got, binary) || reported != s.Assets[0].Size) {
				t.Errorf("got %d bytes, after progress up to %d: %v", len(got), reported, err)
			}
			if c.want != "" && (err == nil || got != nil || !strings.Contains(err.Error(), c.want)) {
				t.Errorf("got %d bytes and %v, want %q", len(got), err, c.want)
			}
		})
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	s := &site{send: func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(make([]byte, 9000))
		<-r.Context().Done()
	}}
	s.pack(make([]byte, 10000))
	source := s.source(t)
	source.patience = 200 * time.Millisecond
	if _, err := source.Fetch(t.Context(), "demo", func(_, _ int64) {}); err == nil || !strings.Contains(err.Error(), "silent for 200ms") {
		t.Errorf("got %v", err)
	}
}

// No request is sent here: NewSource and checkRedirect only read addresses.
func TestAddresses(t *testing.T) {
	t.Setenv(manifestVar, "")
	t.Setenv(baseVar, "")
	if _, err := NewSource(); !errors.Is(err, ErrNoAddress) {
		t.Errorf("a build without an address gave %v", err)
	}
	t.Setenv(baseVar, "https://base.invalid")
	for address, allowed := range map[string]bool{
		"https://me:secret@mirror.invalid/m.json?secret": true, "http://LOCALHOST:1/m": true, "http://[::1]:1/m": true,
		"http://mirror.invalid/m": false, "http://localhost.invalid/m": false, "http://127.0.0.1@mirror.invalid/m": false,
		"ftp://localhost/m": false, "localhost/m": false, "me:secret@localhost/m": false,
	} {
		t.Setenv(manifestVar, address)
		source, err := NewSource()
		if shown := fmt.Sprint(source, err); (err == nil) != allowed || strings.Contains(shown, "secret") || strings.Contains(shown, "base") {
			t.Errorf("%s: got %s", address, shown)
		}
	}
	request := func(scheme, host string) *http.Request {
		return &http.Request{URL: &url.URL{Scheme: scheme, Host: host}}
	}
	if checkRedirect(request("http", "localhost"), []*http.Request{request("https", "mirror.invalid")}) == nil ||
		checkRedirect(request("http", "mirror.invalid"), []*http.Request{request("http", "localhost")}) == nil {
		t.Error("a redirect to plain HTTP was followed")
	}
}

func TestWriteManifest(t *testing.T) {
	dir := t.TempDir()
	listing := "aa  install.sh\nbb  omx-all_linux_amd64.tar.gz\ncc  omx-mcp-state_windows_amd64.zip\n"
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "SUMS"), []byte(listing), 0o644),
		os.WriteFile(filepath.Join(dir, "omx-mcp-state_windows_amd64.zip"), []byte("1234"), 0o644),
		WriteManifest(filepath.Join(dir, "SUMS"), "1.2.3", "2027-01-01T00:00:00Z"))
	data, err := os.ReadFile(filepath.Join(dir, ManifestName))
	testenv.Must(t, err)
	const want = `{"manifest_version":1,"version":"1.2.3","tag":"v1.2.3","generated_at":"2027-01-01T00:00:00Z","assets":[{` +
		`"product":"omx-mcp-state","version":"1.2.3","platform":"win32","arch":"x64","target":"x86_64-pc-windows-gnu",` +
		`"archive":"omx-mcp-state_windows_amd64.zip","binary":"omx-mcp-state.exe","binary_path":"omx-mcp-state.exe",` +
		`"sha256":"cc","size":4,"download_url":"omx-mcp-state_windows_amd64.zip"}]}`
	if got := strings.Join(strings.Fields(string(data)), ""); got != want {
		t.Errorf("got %s", got)
	}
	_, err = parseManifest([]byte("\uFEFF"+strings.ReplaceAll(string(data), "\n", "\r\n")), "1.2.3")
	testenv.Must(t, err)
}

func FuzzExtract(f *testing.F) {
	f.Add(tarball(f, tar.Header{Name: "demo"}, []byte("content")))
	f.Add(zipFile(f, "demo", []byte("content")))
	f.Fuzz(func(t *testing.T, archive []byte) {
		if content, err := extract(archive, "demo"); len(content) > maxSize || (err != nil && content != nil) {
			t.Errorf("got %d bytes and %v", len(content), err)
		}
	})
}
