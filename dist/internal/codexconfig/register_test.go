package codexconfig

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"

	"omx/dist/internal/lines"
	"omx/dist/internal/product"
	"omx/shared/textfile"
)

const binary = "/opt/omx/omx-mcp-state"

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func state() product.Product {
	return product.Product{Name: "state", Binary: "omx-mcp-state", Server: &product.Server{
		Name: "omx_state", StartupTimeout: 5, EnvVars: []string{"A", "B"},
	}}
}

func must[T any](t fataler, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return value
}

func parse(t fataler, text string) *Config {
	t.Helper()
	config, err := Parse(text)
	return must(t, config, err)
}

func register(t fataler, text, command string, record *Registration) (string, Outcome) {
	t.Helper()
	config := parse(t, text)
	outcome, err := config.Register(state(), command, record)
	return config.String(), must(t, outcome, err)
}

func unregister(t fataler, text string, record Registration) (string, Outcome) {
	t.Helper()
	config := parse(t, text)
	outcome, err := config.Unregister(state(), record)
	return config.String(), must(t, outcome, err)
}

// others decodes all of a config but our entry.
func others(t fataler, text string) map[string]any {
	t.Helper()
	all := make(map[string]any)
	_, err := toml.Decode(text, &all)
	if servers, ok := all[serversKey].(map[string]any); ok {
		delete(servers, "omx_state")
		if len(servers) == 0 {
			delete(all, serversKey)
		}
	}
	return must(t, all, err)
}

// roundTrip checks all that setup and uninstall promise about one config.
func roundTrip(t fataler, original, command string, want Outcome) {
	t.Helper()
	var record Registration
	text, outcome := register(t, original, command, &record)
	if outcome != want {
		t.Fatalf("outcome %q, want %q", outcome, want)
	}
	server, err := Lookup("omx_state", parse(t, text))
	if err != nil || server.Command != command || len(server.Args) > 0 || len(server.MissingVars(state())) > 0 {
		t.Fatalf("registered as %+v (%v) in\n%s", server, err, text)
	}
	if !reflect.DeepEqual(others(t, text), others(t, original)) {
		t.Fatalf("other settings changed:\n%s", text)
	}
	if lines.Ending(original) == "\r\n" && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Fatalf("mixed line ends: %q", text)
	}
	for range 2 {
		if again, outcome := register(t, text, command, &record); again != text || outcome != Unchanged {
			t.Fatalf("a second run was %s:\n%s", outcome, again)
		}
	}
	if undone, _ := unregister(t, text, record); undone != original {
		t.Fatalf("undone to\n%q, want\n%q", undone, original)
	}
}

// takenNames spells an entry under our name in each way that TOML allows.
func takenNames() map[string]string {
	return map[string]string{
		"table":         "[mcp_servers.omx_state]\ncommand = \"node\" # why\nargs = [\n  \"/x/state-server.js\", # it\n]\nenabled = true\nstartup_timeout_sec = 5\n",
		"quoted":        "[ \"mcp_servers\" . 'omx_state' ] # c\n\"command\"='node'\n\n[mcp_servers.omx_state.env]\nK = \"v\"\n",
		"escaped":       "[mcp_servers.\"omx\\u005fstate\"]\ncommand = \"node\"\nenv_vars = [{ name = \"MINE\" }, \"B\"]\n",
		"inline":        "[mcp_servers]\nomx_state = { command = \"node\", args = [\"s.js\"], env = { K = \"v\" } }\nb = { command = \"b\" }\n",
		"nested inline": "mcp_servers = { a = { command = \"a\" }, omx_state = { command = \"node\" } }\n",
		"dotted":        "[mcp_servers]\nomx_state.command = \"node\"\nb.command = \"b\"\nomx_state.args = [\"s.js\"]\n",
		"dotted root":   "mcp_servers.omx_state.command = \"node\"\n",
		"no command":    "[mcp_servers.omx_state]\n",
	}
}

func TestAnEntryUnderOurNameIsReplacedNotRepeated(t *testing.T) {
	for name, text := range takenNames() {
		t.Run(name, func(t *testing.T) { roundTrip(t, text, binary, Replaced) })
	}
}

func TestAnyConfigSurvivesSetupAndUninstall(t *testing.T) {
	values := rapid.SampledFrom([]string{
		`1`, `"a # b"`, `'[x]'`, "[\n  1, # one\n  2,\n]", `{ a = { b = [] } }`, `1979-05-27T07:32:00Z`,
		"\"\"\"\n[mcp_servers.omx_state]\ncommand = \"fake\"\n\"\"\"", "'''\n\n[t]\n'''", `"한글"`,
	})
	filler := rapid.SampledFrom([]string{"", "", "\n", "\n\n", "  \n", "# [mcp_servers.omx_state]\n", "\t# note\n"})
	free := []string{
		"", "[mcp_servers]\n", "[mcp_servers.omx_state_2]\ncommand = \"x\"\n", "[mcp_servers]\na = { command = \"a\" }\n",
		"mcp_servers = {}\n", "mcp_servers = { a = { command = \"a\" } } # c\n", "mcp_servers.a.command = \"a\"\n",
		"[profiles.p.mcp_servers.omx_state]\ncommand = \"other\"\n",
	}
	spellings := slices.Concat(free, slices.Sorted(maps.Values(takenNames())))

	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		pairs := func() {
			for i := range rapid.IntRange(0, 3).Draw(t, "pairs") {
				fmt.Fprintf(&text, "%sk%d = %s\n", filler.Draw(t, "filler"), i, values.Draw(t, "value"))
			}
			text.WriteString(filler.Draw(t, "filler"))
		}
		pairs()
		choice := rapid.IntRange(0, len(spellings)-1).Draw(t, "servers")
		text.WriteString(spellings[choice])
		for i := range rapid.IntRange(0, 2).Draw(t, "tables") {
			fmt.Fprintf(&text, rapid.SampledFrom([]string{"[t%d]\n", "[[list%d]] # c\n"}).Draw(t, "header"), i)
			pairs()
		}

		config := text.String()
		if rapid.Bool().Draw(t, "no final newline") {
			config = strings.TrimSuffix(config, "\n")
		}
		if rapid.Bool().Draw(t, "CRLF") {
			config = strings.ReplaceAll(config, "\n", "\r\n")
		}
		if rapid.Bool().Draw(t, "BOM") {
			config = textfile.BOM + config
		}
		want := Replaced
		if choice < len(free) {
			want = Added
		}
		roundTrip(t, config, "/"+rapid.String().Draw(t, "folder")+"/omx-mcp-state", want)
	})
}

func TestARerunKeepsTheUsersSettings(t *testing.T) {
	const config = `[mcp_servers.omx_state]
command = '%s' # moved here
args = ["--verbose"]
env_vars = [%s"MINE", "B"]
startup_timeout_ms = 60000
enabled = false

[mcp_servers.omx_state.tools.state_clear]
approval_mode = "prompt"
`
	var record Registration
	got, outcome := register(t, fmt.Sprintf(config, "/old/omx-mcp-state", ""), binary, &record)
	want := strings.ReplaceAll(fmt.Sprintf(config, binary, `"A", `), "'", `"`)
	if got != want || outcome != Updated {
		t.Fatalf("%s to\n%s", outcome, got)
	}
	if left, _ := unregister(t, got, record); left != "" {
		t.Errorf("uninstall left %q", left)
	}
}

func TestUninstallKeepsWhatIsNotOurs(t *testing.T) {
	for name, text := range takenNames() {
		if got, outcome := unregister(t, text, Registration{Command: binary}); got != text || outcome != Foreign {
			t.Errorf("%s: %s to\n%s", name, outcome, got)
		}
	}
}

func TestUninstallFromAnInlineTable(t *testing.T) {
	const ours, theirs = `omx_state = { command = "omx-mcp-state" }`, `a = { command = "a" }`
	for members, want := range map[string]string{ours + ", " + theirs: theirs, theirs + ", " + ours: theirs, ours + ",": ""} {
		if got, _ := unregister(t, "mcp_servers = {"+members+"}", Registration{}); got != "mcp_servers = {"+want+"}" {
			t.Errorf("%s became %s", members, got)
		}
	}
}

func TestRegisterRefusesWhatItCannotEdit(t *testing.T) {
	for _, text := range []string{
		"mcp_servers = 5", "[[mcp_servers]]", "[mcp_servers]\nomx_state = true", "[[mcp_servers.omx_state]]",
		"[mcp_servers.omx_state]\nurl = 'http://localhost:1'", "[mcp_servers.omx_state]\nenv_vars = 'A'",
	} {
		config, err := Parse(text)
		if err == nil {
			_, err = config.Register(state(), binary, &Registration{})
		}
		if err == nil {
			t.Errorf("%q became %q", text, config)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		textfile.BOM + "a = 1\r\n\r\n<<<<<<< HEAD\r\n":                         "line 3",
		"a = " + strings.Repeat("[", 1<<20):                                    "nested",
		strings.Repeat("a.", 20_000) + "a = 1":                                 "nested",
		"a = " + strings.Repeat("[{a = ", 60) + "1" + strings.Repeat("}]", 60): "nested",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRegister(f *testing.F) {
	for _, text := range takenNames() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config, err := Parse(text)
		if err != nil || config.Has("omx_state") {
			return
		}
		var record Registration
		if _, err := config.Register(state(), binary, &record); err != nil {
			return
		}
		if undone, _ := unregister(t, config.String(), record); undone != text {
			t.Errorf("undone to %q", undone)
		}
	})
}
