package edit

import (
	"fmt"
	"io/fs"
	"os"
	"path"

	"omx/shared/fault"
)

// OperationKind has the values of the Language Server Protocol.
type OperationKind string

// The kinds of operation.
const (
	Create OperationKind = "create"
	Move   OperationKind = "rename"
	Delete OperationKind = "delete"
)

// Operation creates a file, moves a file or a folder, or deletes a file or an empty folder. None overwrites anything.
type Operation struct {
	Kind OperationKind
	Path string
	To   string // of a move
}

func (o Operation) paths() []string {
	if o.Kind == Move {
		return []string{o.Path, o.To}
	}
	return []string{o.Path}
}

func (p Plan) stepOf(o Operation) step {
	name := p.relative(o.Path)
	var content []byte
	var mode fs.FileMode
	inRoot := func(work func(*os.Root) error) func() error {
		return func() error {
			root, err := os.OpenRoot(p.Root)
			if err != nil {
				return err
			}
			defer root.Close()
			return work(root)
		}
	}
	switch o.Kind {
	case Create:
		return step{
			do: inRoot(func(root *os.Root) error { return create(root, name) }),
			undo: inRoot(func(root *os.Root) error {
				defer prune(root, name)
				return root.Remove(name)
			}),
		}
	case Move:
		return step{
			do: inRoot(func(root *os.Root) error { return move(root, name, p.relative(o.To)) }),
			undo: inRoot(func(root *os.Root) error {
				defer prune(root, p.relative(o.To))
				return move(root, p.relative(o.To), name)
			}),
		}
	case Delete:
		return step{
			do: inRoot(func(root *os.Root) (err error) {
				content, mode, err = remove(root, name)
				return err
			}),
			undo: inRoot(func(root *os.Root) error {
				if mode.IsDir() {
					return root.MkdirAll(name, mode.Perm())
				}
				return root.WriteFile(name, content, mode.Perm())
			}),
		}
	default:
		return step{do: func() error { return fmt.Errorf("the language server asks for an unknown file operation, %q", o.Kind) }}
	}
}

func create(root *os.Root, name string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	return file.Close()
}

func move(root *os.Root, from, to string) error {
	moved, err := root.Lstat(from)
	if err != nil {
		return err
	}
	// Where letter case does not count, a name that differs only in case is the same file.
	if other, err := root.Lstat(to); err == nil && !os.SameFile(moved, other) {
		return fault.New(fault.NotAllowed, "%s would become %s, which exists", from, to)
	}
	if err := root.MkdirAll(path.Dir(to), 0o755); err != nil {
		return err
	}
	return root.Rename(from, to)
}

// remove returns what it takes to put the file back.
func remove(root *os.Root, name string) ([]byte, fs.FileMode, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, 0, err
	}
	if info.IsDir() {
		_ = root.Remove(name) // one that still holds something stays
		return nil, info.Mode(), nil
	}
	content, err := root.ReadFile(name)
	if err != nil {
		return nil, 0, err
	}
	return content, info.Mode(), root.Remove(name)
}

// prune removes the folders above name that are empty.
func prune(root *os.Root, name string) {
	for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
}
