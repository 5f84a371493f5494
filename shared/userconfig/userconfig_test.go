package userconfig

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		"[model]\nbackend = 'api'\n[team]\nx = 1":  "api",
		"\xef\xbb\xbf[Model]\r\nBackend='api'\r\n": "api",
		"[team]\nx = 1":                               "unset",
		"[model]\nbakend = 'api'":                     "model.bakend is not a setting",
		"[models]\nbackend = 'api'":                   `"models" is none of the tables`,
		"[model]\nbackend = api":                      "line 2",
		"[model]\nbackend = 1":                        "line 2",
		"# " + strings.Repeat("long", maxFile) + "\n": "over the limit",
	} {
		settings := struct {
			Backend string `toml:"backend"`
		}{"unset"}
		err := decode(strings.NewReader(text), "model", &settings)
		got := settings.Backend
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.60q: got %s, want %s", text, got, want)
		}
	}
}
