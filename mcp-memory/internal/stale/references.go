package stale

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"omx/shared/files"
)

const (
	mostReferences = 8 // of one note
	shortestSymbol = 4
)

// reference is a word of a note that may name a file, a folder or a symbol.
type reference struct {
	name   string
	isFile bool
}

// referencesIn is generous: a word counts as gone only if git shows that it was there.
func referencesIn(text string) []reference {
	var found []reference
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"',;<>=|`, r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if ref, ok := referenceOf(word); ok && !slices.Contains(found, ref) && len(found) < mostReferences {
			found = append(found, ref)
		}
	}
	return found
}

func referenceOf(word string) (reference, bool) {
	isQuoted := strings.Contains(word, "`")
	word = strings.TrimLeft(word, "`([{")
	word, _, isCall := strings.Cut(word, "(")
	word = strings.TrimPrefix(strings.TrimRight(word, "`)]}.:!?"), "./")
	if file, _, _ := strings.Cut(word, ":"); !strings.Contains(word, "://") && isPath(file) {
		return reference{name: strings.TrimSuffix(file, "/"), isFile: true}, true
	}
	if strings.Contains(word, "/") {
		return reference{}, false
	}
	// Of "cart.Total" and "Cart::total", the code has only the last part for certain.
	symbol := word[strings.LastIndexAny(word, ".:#")+1:]
	looksLikeCode := isQuoted || isCall || symbol != word || isCompound(symbol)
	return reference{name: symbol}, looksLikeCode && len(symbol) >= shortestSymbol && consistsOf(symbol, "_")
}

func isPath(word string) bool {
	if word == "" || word[0] == '/' || strings.Contains(word, "..") || !consistsOf(word, "_-./@+") {
		return false
	}
	otherFiles := []string{".md", ".json", ".yaml", ".yml", ".toml", ".txt", ".sql", ".proto", ".xml", ".html", ".css"}
	return strings.Contains(word, "/") || files.IsCode(word) || slices.Contains(otherFiles, path.Ext(word))
}

// isSourcePath reports whether a name can only be that of a source file in the project,
// so that it takes no evidence from git. "Node.js" and "example.com/a/b.go" are not.
func isSourcePath(name string) bool {
	folder, _, hasFolder := strings.Cut(name, "/")
	return hasFolder && files.IsCode(name) && !strings.ContainsAny(folder, ".@") && !files.IsCode(path.Dir(name))
}

// isCompound reports whether a word is like parseHeader or MAX_RETRIES.
func isCompound(word string) bool {
	hasInnerCapital := len(word) > 1 && strings.ContainsFunc(word[1:], unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
	return hasInnerCapital || strings.Contains(strings.Trim(word, "_"), "_")
}

// consistsOf reports whether a word has only letters, digits and the given signs.
func consistsOf(word, signs string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(signs, r)
	})
}
