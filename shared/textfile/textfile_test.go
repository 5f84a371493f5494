package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestBytesBecomeText(t *testing.T) {
	for saved, want := range map[string]string{
		"":                       "",
		"a":                      "a",
		"é\r\n":                  "é\r\n",
		"caf\xe9":                "caf\xe9",
		BOM:                      "",
		BOM + "caf\xe9":          "caf\xe9",
		"a" + BOM:                "a" + BOM,
		"\xff\xfe\xe9\x00\n\x00": "é\n",
		"\xfe\xff\x00\xe9":       "é",
		"\xff\xfea\x00b":         "a\ufffd",
	} {
		if got := Decode([]byte(saved)); string(got) != want {
			t.Errorf("Decode(%q) = %q, want %q", saved, got, want)
		}
		got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved))))
		if string(got) != want || err != nil {
			t.Errorf("reading %q gave %q, %v; want %q", saved, got, err, want)
		}
	}
}
