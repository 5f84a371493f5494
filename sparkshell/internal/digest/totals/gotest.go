package totals

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/shared/page"
	"omx/sparkshell/internal/digest/has"
)

// GoVerdicts counts the verdicts of "go test -v", which prints no totals. It
// sees all of the output, also the lines that are not kept.
type GoVerdicts struct{ passed, failed, skipped int }

// Observe reads a run of whole lines.
func (v *GoVerdicts) Observe(lines []byte) {
	// Dashes are common in any output, so a rarer part is looked for first.
	if bytes.Contains(lines, []byte("S: ")) {
		v.passed += bytes.Count(lines, []byte("--- PASS: "))
	}
	if bytes.Contains(lines, []byte("L: ")) {
		v.failed += bytes.Count(lines, []byte("--- FAIL: "))
	}
	if bytes.Contains(lines, []byte("P: ")) {
		v.skipped += bytes.Count(lines, []byte("--- SKIP: "))
	}
}

// goPackages is what the kept lines say about the packages of "go test".
type goPackages struct {
	ok, failed int
	idle       int // of those that are ok
	// stop says what ended a package before its last test, or is "".
	stop string
}

func (r Run) goPackages() goPackages {
	var p goPackages
	running := 0 // tests of this package that have started and have no verdict
	for i := range r.Log.Lines {
		switch body := r.Log.Lines[i].Body; {
		case strings.HasPrefix(body, "=== RUN "):
			running++
		case has.Part(body, "--- PASS: ", "--- FAIL: ", "--- SKIP: "):
			running--
		case has.Prefix(body, "panic: ", "fatal error: ") && r.Known.Taken[i] && !r.Known.Harmless[i]:
			p.stop = "a panic"
		case strings.HasPrefix(body, "ok  \t"):
			p.ok++
			running = 0
			if strings.HasSuffix(body, "[no tests to run]") {
				p.idle++
			}
		case strings.HasPrefix(body, "FAIL\t"):
			p.failed++
			if running > 0 && p.stop == "" && !r.Log.Partial() {
				p.stop = "an exit"
			}
			running = 0
		}
	}
	if r.FailsFast && p.failed > 0 && p.stop == "" {
		p.stop = "-failfast"
	}
	return p
}

func (r Run) goTotals() Totals {
	p, v := r.goPackages(), r.Verdicts
	if !r.Log.Partial() && r.Known.Family == cmdline.Go {
		v.failed = min(v.failed, r.Known.Tests) // without the parents of failed subtests
	}
	if r.Filtered {
		return Totals{}
	}
	tests := phrase(count{v.failed, "test", "failed"}, count{v.passed, "test", "passed"})
	if v.failed > 0 && v.passed > 0 && p.stop == "" {
		tests = fmt.Sprintf("%d of %d tests failed", v.failed, v.failed+v.passed)
	}
	parts := []string{tests, phrase(count{v.skipped, "test", "skipped"})}
	testsSayAll := p.ok+p.failed == 1 && tests != "" && (p.failed == 0 || v.failed > 0)
	switch {
	case r.Log.Partial() || testsSayAll:
	case p.failed > 0:
		parts = append(parts, fmt.Sprintf("%d of %s failed", p.failed, page.Count(p.ok+p.failed, "package")))
	default:
		parts = append(parts, phrase(count{p.ok - p.idle, "package", "ok"}, count{p.idle, "package", "with no tests to run"}))
	}
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
	if text != "" && p.stop != "" {
		text += "; " + p.stop + " stopped a package, and its later tests did not run"
	}
	return Totals{Text: text, Failures: p.failed+v.failed > 0, Printed: true}
}
