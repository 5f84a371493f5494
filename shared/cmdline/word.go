package cmdline

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands for the value of a variable or substitution. It is itself a
// variable, so a word that holds a nested script can be parsed again.
const Unknown = "${_}"

// unquote returns a word's text, and a feature if the shell may make something else of it.
func unquote(word *syntax.Word) (string, Feature) {
	var r wordReader
	for _, part := range word.Parts {
		r.add(part, false)
	}
	return r.text.String(), cmp.Or(r.feature, expansion(r.bare.String()))
}

type wordReader struct {
	text    strings.Builder
	bare    strings.Builder // the characters outside quotes, with a space for each quoted stretch
	feature Feature
}

func (r *wordReader) add(part syntax.WordPart, quoted bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		r.addText(part.Value, quoted)
	case *syntax.SglQuoted:
		if part.Dollar {
			r.feature = cmp.Or(r.feature, DollarQuote)
		}
		r.text.WriteString(part.Value)
		r.bare.WriteByte(' ')
	case *syntax.DblQuoted:
		if part.Dollar {
			r.feature = cmp.Or(r.feature, DollarQuote)
		}
		for _, inner := range part.Parts {
			r.add(inner, true)
		}
		r.bare.WriteByte(' ')
	case *syntax.ParamExp:
		r.addUnknown(Variable)
	case *syntax.ExtGlob:
		r.addUnknown(Glob)
	default:
		r.addUnknown(Substitution)
	}
}

func (r *wordReader) addUnknown(feature Feature) {
	r.text.WriteString(Unknown)
	r.feature = cmp.Or(r.feature, feature)
}

// addText removes backslashes. In double quotes they escape only a few characters.
func (r *wordReader) addText(text string, quoted bool) {
	for i := 0; i < len(text); i++ {
		escapes := text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0)
		if escapes {
			i++
			r.bare.WriteByte(' ')
		} else if !quoted {
			r.bare.WriteByte(text[i])
		}
		r.text.WriteByte(text[i])
	}
}

// expansion names what the shell would expand among a word's unquoted characters.
func expansion(bare string) Feature {
	_, afterBracket, _ := strings.Cut(bare, "[")
	_, afterBrace, _ := strings.Cut(bare, "{")
	inBraces := afterBrace[:max(0, strings.LastIndexByte(afterBrace, '}'))]
	name, value, isAssignment := strings.Cut(bare, "=")
	switch {
	case strings.ContainsAny(bare, "*?") || strings.Contains(afterBracket, "]"):
		return Glob
	case strings.Contains(inBraces, ",") || strings.Contains(inBraces, ".."):
		return Braces
	case strings.HasPrefix(bare, "~"):
		return Tilde
	case isAssignment && syntax.ValidName(name) && strings.Contains(":"+value, ":~"):
		return Tilde // bash expands it in any word that looks like an assignment
	}
	return ""
}
