package dialogue

import "testing"

func TestPromptsAreToldFromProgress(t *testing.T) {
	for tail, want := range map[string]bool{
		"done\n(Pdb) ":                true,
		"Name? ":                      true,
		"Password:":                   true,
		"\x1b[1mdebug> \x1b[0m":       true,
		"Overwrite a.txt [y/N] ":      true,
		"Ok to proceed? (y) ":         true,
		"Name?\n":                     false,
		"tests/test_a.py ..F":         false,
		"tests/test_a.py::test[a-1] ": false,
		"test cart::total ... ":       false,
		"Downloading (3/20) 15%":      false,
		"Downloading (3/20)":          false,
		"\x1b[":                       false,
	} {
		if got := endsWithPrompt([]byte(tail)); got != want {
			t.Errorf("endsWithPrompt(%q) = %v", tail, got)
		}
	}
}
