package codex_test

import (
	"os"
	"path/filepath"
	"testing"

	"omx/shared/project"
	"omx/shared/testenv"
)

func TestADeniedFolderIsDeniedInAnyLetterCase(t *testing.T) {
	dir, err := project.RealPath(testenv.CaseInsensitiveDir(t))
	testenv.Must(t, err, os.MkdirAll(filepath.Join(dir, "App/sécrets"), 0o755))
	for _, denied := range []string{"App/sécrets", "app/SÉCRETS"} {
		sandbox := sandboxOf(t, testenv.SandboxMeta(dir, map[string]string{dir: "write", filepath.Join(dir, denied): "deny"}))
		for _, asked := range []string{"App/sécrets", "App/Sécrets", "APP/SÉCRETS"} {
			real, err := project.RealPath(filepath.Join(dir, asked))
			if err != nil || real != filepath.Join(dir, "App/sécrets") {
				t.Fatalf("the real path of %s is %s, %v", asked, real, err)
			}
			if sandbox.CanRead(real) || sandbox.CanWrite(filepath.Join(dir, asked, "new.txt")) {
				t.Errorf("%s gets round the denied %s", asked, denied)
			}
		}
	}
}
