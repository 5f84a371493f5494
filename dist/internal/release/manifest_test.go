package release

import (
	"os"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

func FuzzManifest(f *testing.F) {
	f.Add("\uFEFF" + `{"manifest_version":1,"version":"1.0.0","assets":[{"product":"a","platform":"linux","arch":"x64","size":1}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parseManifest([]byte(text), "1.0.0")
		if err != nil {
			return
		}
		written, err := json.Marshal(m)
		testenv.Must(t, err)
		if again, err := parseManifest(written, "1.0.0"); err != nil || !slices.Equal(again.Assets, m.Assets) {
			t.Errorf("%s does not come back (%v)", written, err)
		}
		if _, err := parseManifest([]byte(text), "1.0.1"); err == nil {
			t.Error("it passes for another version's manifest")
		}
	})
}

func TestAVersion1ManifestOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	m, err := parseManifest(data, "1.0.0")
	if err != nil {
		t.Fatal(err)
	}
	asset, err := m.asset("omx-explore", PlatformOf("windows", "amd64"))
	if err != nil || asset.BinaryPath != "omx-explore.exe" {
		t.Errorf("got %+v, %v", asset, err)
	}
	if again, err := jsondoc.Marshal(m); err != nil || !jsondoc.Equal(again, data) {
		t.Errorf("something was lost in reading: %s, %v", again, err)
	}
}
