package goal

import (
	"strings"
	"unicode/utf8"

	"omx/shared/fault"
)

const (
	maxTitle = 500 // bytes
	maxText  = 16 << 10
	maxItems = 100 // checks of a goal, or blockers of a review
)

func required(what, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return fault.New(fault.InvalidInput, "%s is missing or empty", what)
	}
	return optional(what, text, limit)
}

func optional(what, text string, limit int) error {
	if len(text) > limit {
		return fault.New(fault.TooLarge, "%s has %d bytes, and the limit is %d", what, len(text), limit)
	}
	if !utf8.ValidString(text) {
		return fault.New(fault.InvalidInput, "%s is not valid UTF-8", what)
	}
	return nil
}

func each(what string, texts []string) error {
	if len(texts) > maxItems {
		return fault.New(fault.TooLarge, "%s is given %d times, and the limit is %d", what, len(texts), maxItems)
	}
	for _, text := range texts {
		if err := required(what, text, maxText); err != nil {
			return err
		}
	}
	return nil
}
