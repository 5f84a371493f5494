package product

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEveryRowNamesARealPackage(t *testing.T) {
	for _, p := range All() {
		if _, err := os.Stat(filepath.Join("../../..", p.Package(), "main.go")); err != nil {
			t.Error(err)
		}
	}
}

func TestGuidanceIsShort(t *testing.T) {
	for _, p := range All() {
		if len(p.Guidance) > 160 {
			t.Errorf("%s adds %d bytes to every request", p.Name, len(p.Guidance))
		}
	}
}
