package terms

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// longestStemmed is the length past which a word is data rather than English.
const longestStemmed = 40

// Stem returns the term of one word: lower case, and without its English ending.
func Stem(word string) string {
	word = strings.ToLower(word)
	if len(word) < 3 || len(word) > longestStemmed || word[0] < 'a' || word[0] > 'z' || word[len(word)-1] <= '9' {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// Query returns the distinct terms of a question, without words like "the" and
// "how", unless it has no others.
func Query(question string) []string {
	if telling := distinctTerms(question, false); len(telling) > 0 {
		return telling
	}
	return distinctTerms(question, true)
}

func distinctTerms(text string, withStopWords bool) (list []string) {
	seen := map[string]bool{}
	for start, end := range Words([]byte(text)) {
		word := text[start:end]
		if term := Stem(word); !seen[term] && (withStopWords || !IsStopWord(word)) {
			seen[term] = true
			list = append(list, term)
		}
	}
	return list
}

// IsStopWord reports whether an English word, as written, only holds a sentence together.
func IsStopWord(word string) bool {
	switch strings.ToLower(word) {
	case "a", "about", "across", "an", "and", "are", "as", "at", "be", "been", "being", "between", "but", "by",
		"can", "could", "did", "do", "does", "during", "each", "for", "from", "had", "has", "have", "how",
		"i", "if", "in", "into", "is", "it", "its", "me", "my", "of", "on", "onto", "or", "our", "please",
		"s", "should", "so", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this",
		"those", "through", "to", "via", "was", "we", "were", "what", "when", "where", "which", "while",
		"who", "why", "will", "with", "within", "would", "you", "your":
		return true
	}
	return false
}
