package navigate

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
)

// findMentions adds the places where a string, a template or a manifest seems to name the symbol.
func (a *audit) findMentions(ctx context.Context) error {
	if a.symbol.IsLocal() {
		return nil
	}
	names := strings.NewReplacer("NAME", regexp.QuoteMeta(a.target.Word), "OWNER", ownerPattern(a.symbol))
	for _, mention := range a.Traits.Mentions {
		if mention.MembersOnly && !a.symbol.IsMember() {
			continue
		}
		holders, err := a.holdersOf(ctx, mention)
		if err != nil {
			return err
		}
		if len(holders) == 0 {
			continue
		}
		pattern := regexp.MustCompile(names.Replace(mention.Pattern))
		for _, file := range holders {
			a.addMatches(ctx, file, pattern)
		}
	}
	return nil
}

func (a *audit) holdersOf(ctx context.Context, mention language.Mention) ([]*source.File, error) {
	if mention.Extensions == nil {
		return a.holders, nil
	}
	tree, err := a.workspace.Files(ctx, a.Tree.Root, func(name string) bool {
		return slices.Contains(mention.Extensions, strings.ToLower(filepath.Ext(name)))
	})
	if err != nil {
		return nil, err
	}
	tree.Unreadable = nil // the scan of the code has named them
	found, unread, err := index.Scan(ctx, tree, a.target.Word)
	if len(unread) > 0 {
		a.doubt(index.DescribeUnread(unread))
	}
	return found, err
}

// addMatches runs the pattern only on the lines that have the name.
func (a *audit) addMatches(ctx context.Context, file *source.File, pattern *regexp.Regexp) {
	word := []byte(a.target.Word)
	start := 0
	for line := range bytes.Lines(file.Text) {
		if bytes.Contains(line, word) {
			for _, match := range pattern.FindAllIndex(line, maxNamed) {
				use := Target{file, start + bytes.LastIndex(line[:match[1]], word), a.target.Word}
				if !a.answered[use.spot()] && a.workspace.OwnerOf(ctx, a.Tree.Root, file.Path) != workspace.Copy {
					a.unaccounted = append(a.unaccounted, use)
				}
			}
		}
		start += len(line)
	}
}

// ownerPattern matches what a dotted path has before the symbol's name: its class, or
// any module, since each one that imports the symbol has it too.
func ownerPattern(s language.Symbol) string {
	if s.Container == "" {
		return `\w+`
	}
	return regexp.QuoteMeta(s.Container[strings.LastIndexByte(s.Container, '.')+1:])
}
