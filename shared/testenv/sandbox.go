package testenv

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// SandboxMeta returns the _meta of an MCP call from a Codex session in dir. The
// session reads everything, and has "read", "write" or "deny" for the paths and
// globs in access.
func SandboxMeta(dir string, access map[string]string) string {
	entries := []string{`{"path":{"type":"special","value":{"kind":"root"}},"access":"read"}`}
	for _, path := range slices.Sorted(maps.Keys(access)) {
		form := `{"path":{"type":"path","path":%q},"access":%q}`
		if strings.Contains(path, "*") {
			form = `{"path":{"type":"glob_pattern","pattern":%q},"access":%q}`
		}
		entries = append(entries, fmt.Sprintf(form, path, access[path]))
	}
	return fmt.Sprintf(`{"codex/sandbox-state":{"permissionProfile":{"type":"managed",`+
		`"file_system":{"type":"restricted","entries":[%s]},"network":"restricted"},`+
		`"sandboxCwd":%q,"useLegacyLandlock":false}}`, strings.Join(entries, ","), "file://"+dir)
}
