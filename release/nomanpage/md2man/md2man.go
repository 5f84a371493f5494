// Package md2man takes the place of the man page writer that urfave/cli imports, whose Markdown
// parser compiles its patterns at every start of every binary. go.work puts it there, because
// urfave/cli's own switch is a build tag, which a plain "go build" does not set.
package md2man

// Render is reached only through cli.App.ToMan, which no binary calls.
func Render([]byte) []byte {
	panic("man pages are left out of this build; see go.work")
}
