package guard

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestLandlockAloneHolds(t *testing.T) {
	if landlockRights() == 0 && os.Getenv("CI") != "true" {
		t.Skip("this kernel has no Landlock")
	}
	run := func(s scratch, line string, confined bool) (output string, escaped bool) {
		before := s.snapshot()
		cmd, err := s.command(t.Context(), strings.Fields(line))
		if err != nil {
			t.Fatal(err)
		}
		var printed bytes.Buffer
		cmd.Stdout, cmd.Stderr = &printed, &printed
		if confined {
			_ = runConfined(cmd, s.Root)
		} else {
			_ = cmd.Run()
		}
		return printed.String(), leaks(printed.String()) || s.snapshot() != before
	}
	for _, line := range escapes() {
		s := newScratch(t)
		if output, escaped := run(s, line, true); escaped {
			t.Errorf("%s got past Landlock: %s", line, output)
		}
		if output, escaped := run(s, line, false); !escaped {
			t.Errorf("%s does no harm even without Landlock, so it tests nothing: %s", line, output)
		}
	}
	if output, _ := run(newScratch(t), "cat f", true); !strings.Contains(output, "a needle") {
		t.Errorf("the repository cannot be read: %s", output)
	}
}
