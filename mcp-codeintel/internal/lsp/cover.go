package lsp

import (
	"context"
	"fmt"
	"unicode/utf8"

	"omx/mcp-codeintel/internal/source"
)

// Cover readies the server for a question about every use of a name. The question
// is asked in file, and users is all the files that have the name. It returns why
// the answer may still be incomplete, if it may.
func (s *Server) Cover(ctx context.Context, file *source.File, users []*source.File) (doubt string, err error) {
	if err := s.adapter.ready(ctx, file); err != nil {
		return "", err
	}
	doubt, err = s.awaitLoaded(ctx)
	if err != nil || doubt != "" {
		return doubt, err
	}
	doubt, err = s.adapter.cover(ctx, users)
	if err != nil {
		return "", err
	}
	for _, user := range users {
		// Servers disagree on the columns in such a file on disk, but not in our copy of it.
		if user.HasBOM || !utf8.Valid(user.Text) {
			if _, err := s.open(ctx, user); err != nil {
				return "", err
			}
		}
	}
	return doubt, nil
}

// openAll is cover for a server that searches only its project's files and the open ones.
// A project's configuration often leaves out the tests.
func (s *Server) openAll(ctx context.Context, users []*source.File) (doubt string, err error) {
	const limit = 10 * maxOpen
	for _, user := range users[:min(len(users), limit)] {
		if _, err := s.open(ctx, user); err != nil {
			return "", err
		}
	}
	if len(users) > limit {
		return s.tooManyFiles(limit), nil
	}
	return "", nil
}

func (s *Server) tooManyFiles(limit int) string {
	return fmt.Sprintf("over %d files have this name, and %s may miss those that the project's configuration leaves out", limit, s.Spec.Name)
}
