package locate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/dist/internal/product"
	"omx/shared/testenv"
)

func TestOwnCheckoutIgnoresTheCurrentFolder(t *testing.T) {
	want, err := os.Stat("../../..")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	source := ownCheckout()
	if source == "" {
		t.Skip("built with -trimpath")
	}
	if got, err := os.Stat(string(source)); err != nil || !os.SameFile(got, want) {
		t.Errorf("checkout is %s (%v)", source, err)
	}
}

func TestAStaleBuildIsNeverUsed(t *testing.T) {
	env := testenv.New(t)
	source := checkout(env.Project)
	p := product.Product{Binary: "omx-demo", Module: "demo"}
	main := env.Path("demo/cmd/omx-demo/main.go")
	write := func(word string) {
		env.Write(main, "package main\nfunc main() { print(\""+word+"\") }\n")
		// The kernel's clock for files can lag behind ours.
		if err := os.Chtimes(main, time.Now(), time.Now()); err != nil {
			t.Fatal(err)
		}
	}
	env.Write("go.work", "go 1.26.0\nuse ./demo\n")
	env.Write("demo/go.mod", "module demo\ngo 1.26.0\n")
	t.Setenv("GOOS", "plan9") // meant for the caller's own command

	for _, word := range []string{"first", "second"} {
		write(word)
		if source.isFresh(p) {
			t.Fatalf("fresh before the %s build", word)
		}
		if err := source.build(t.Context(), p); err != nil {
			t.Fatal(err)
		}
		if said, err := exec.Command(source.output(p)).CombinedOutput(); string(said) != word {
			t.Fatalf("the %s build said %q (%v)", word, said, err)
		}
		env.Write(".omx/logs/"+word, "not source")
		if !source.isFresh(p) {
			t.Fatalf("stale after the %s build", word)
		}
	}

	write(`" + missing + "`)
	if err := source.build(t.Context(), p); err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("a broken build gave %v", err)
	}
	if left, _ := os.ReadDir(filepath.Join(env.Project, "bin")); len(left) != 1 || source.isFresh(p) {
		t.Errorf("a broken build left %v", left)
	}
}
