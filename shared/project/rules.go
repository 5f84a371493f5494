package project

import (
	"errors"
	"io/fs"

	"omx/shared/safefile"
)

// gitIgnore lists what to hide, and has no "!" line: that would override a project's
// own rule that hides more, such as ".omx/*".
const gitIgnore = `# Git sees only notepad.md, project-memory.json and state/*-state.json here.
# omx writes this file if it is missing, and never changes it.
/[!nps]*
/[np]*/
/notepad.md?*
/project-memory.json?*
/s[!t]*
/state/*/
/state/*[!n]
/state/*[!e].json
`

// addRules gives a .omx folder the files that tell git and npm what to do with it. They are
// ignored themselves, since each clone gets its own. One that is there stays as it is.
func addRules(data *safefile.Dir) error {
	for _, file := range []struct{ name, content string }{
		{".gitignore", gitIgnore},
		{".npmignore", "*\n"},
		{".gitattributes", "/notepad.md merge=union\n"}, // git keeps the lines that either side added
	} {
		if _, err := data.Root().Lstat(file.name); errors.Is(err, fs.ErrNotExist) {
			if err := data.Replace(file.name, []byte(file.content), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
