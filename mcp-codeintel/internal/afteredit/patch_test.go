package afteredit

import (
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func TestUndoTakesBackAnyDiff(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "-c\n", "@@ d\n", "+e\n"})), func(lines []string) string {
		return strings.Join(lines, "")
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		diff := udiff.Unified("a", "b", before, after)
		if got, ok := undo(after, diff[max(strings.Index(diff, "@@"), 0):]); !ok || got != before {
			t.Fatalf("got %q, %v from\n%s", got, ok, diff)
		}
	})
}

func TestUndoOfTheModelsOwnText(t *testing.T) {
	const now = "def a():\r\n    return 2\r\ndef b():\r\n    return 2\r\nx = 1\r\n"
	changes := parsePatch("*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def b():\n-    return 1\n+    return 2\n@@\n+x = 1\n*** End Patch\n", "/p")
	if len(changes) != 1 || changes[0].Path != "/p/a.py" || changes[0].MovedTo != "/p/b.py" {
		t.Fatalf("got %+v", changes)
	}
	if got, ok := undo(now, changes[0].Diff); !ok || got != "def a():\n    return 2\ndef b():\n    return 1\n" {
		t.Errorf("got %q, %v", got, ok)
	}
	if _, ok := undo("other\n", changes[0].Diff); ok {
		t.Error("a text without the patch's lines was taken for its result")
	}
}
