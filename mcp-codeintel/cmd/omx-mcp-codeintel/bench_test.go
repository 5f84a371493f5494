//go:build unix

package main

import (
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omx/shared/mcptest"
	"omx/shared/testenv"
)

// BenchmarkSpawnToToolList has a target of 10 ms.
func BenchmarkSpawnToToolList(b *testing.B) {
	env := newEnv(b, nil)
	for b.Loop() {
		client := serve(b, env)
		if _, err := client.Request("tools/list", `{}`); err != nil {
			b.Fatal(err)
		}
		client.Close()
	}
}

// BenchmarkWarmHover includes the server's own time, to which we may add 5 ms.
func BenchmarkWarmHover(b *testing.B) {
	for _, s := range samples() {
		b.Run(s.backend, func(b *testing.B) {
			client := serve(b, newEnv(b, s.files, s.programs...))
			at := fmt.Sprintf(`{"file":%q,"symbol":"Price"}`, s.user)
			client.Call("lsp_hover", at)
			for b.Loop() {
				client.Call("lsp_hover", at)
			}
		})
	}
}

// BenchmarkHeaderGet also holds the answer against that of gopls's command line.
// It uses the user's own caches, without which it would take minutes.
func BenchmarkHeaderGet(b *testing.B) {
	dir := filepath.Join(build.Default.GOROOT, "src/net/http")
	cmd := exec.Command(filepath.Join(binDir, binary))
	env := newEnv(b, nil)
	configure(env, "[code_intel]\ntimeout_seconds = 900\n")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_CONFIG_HOME="+filepath.Join(env.Home, ".config"))
	client := mcptest.Start(b, cmd)
	type reply struct {
		References []struct {
			File      string `json:"file"`
			Line      int    `json:"line"`
			Character int    `json:"character"`
		} `json:"references"`
		Next int `json:"next_offset"`
	}
	const query = `{"file":"header.go","symbol":"Header.Get","offset":%d}`
	var got, declaration []string
	for offset := 0; ; {
		page := decode[reply](b, client.Call("lsp_find_references", fmt.Sprintf(query, offset)))
		for _, r := range page.References {
			place := fmt.Sprintf("%s:%d:%d", filepath.Join(dir, r.File), r.Line, r.Character+1)
			if filepath.IsAbs(r.File) {
				place = strings.TrimPrefix(place, dir)
			}
			got = append(got, place)
			if r.File == "header.go" {
				declaration = append(declaration, place)
			}
		}
		offset = page.Next
		if offset == 0 {
			break
		}
	}
	gopls := exec.Command(testenv.Require(b, "gopls"), "references", "-d", declaration[0])
	gopls.Dir = dir
	output, err := gopls.Output()
	var want []string
	for line := range strings.Lines(string(output)) {
		want = append(want, line[:strings.LastIndexByte(line, '-')])
	}
	slices.Sort(got)
	slices.Sort(want)
	if err != nil || !slices.Equal(got, want) {
		b.Fatalf("got %d references, and gopls %d: %v", len(got), len(want), err)
	}
	for b.Loop() {
		client.Call("lsp_find_references", fmt.Sprintf(query, 0))
	}
	b.ReportMetric(float64(len(got)), "references")
}
