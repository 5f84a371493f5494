// Package has tests a string against several others at once.
package has

import "strings"

// Prefix reports whether s starts with any of prefixes, none of which is empty.
func Prefix(s string, prefixes ...string) bool {
	if s == "" {
		return false
	}
	for _, prefix := range prefixes {
		if prefix[0] == s[0] && strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// Suffix reports whether s ends with any of suffixes, none of which is empty.
func Suffix(s string, suffixes ...string) bool {
	if s == "" {
		return false
	}
	for _, suffix := range suffixes {
		if suffix[len(suffix)-1] == s[len(s)-1] && strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

// Part reports whether s contains any of parts.
func Part(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
