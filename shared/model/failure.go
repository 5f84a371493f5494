package model

import (
	"regexp"
	"strings"

	"omx/shared/redact"
)

// maxMessage is the most bytes of a provider's error that are shown.
const maxMessage = 300

// failure is why one model gave no answer.
type failure struct {
	model string
	cause error
}

// Error is one short line. A provider may quote the key, or send a whole web page.
func (f *failure) Error() string {
	masked, _ := redact.Text(f.cause.Error())
	message := strings.Join(strings.Fields(masked), " ")
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return f.model + ": " + message
}

func (f *failure) Unwrap() error { return f.cause }

// modelTrouble matches the errors that belong to one model, as opposed to the
// login, the network or the request. Codex gives nothing but their text.
const modelTrouble = `(?i)status:? (429|503|529)\b|too many requests|rate.?limit|usage.limit|quota|capacity|overloaded` +
	`|(unknown|unsupported|invalid|no such|access to( the)?).model` +
	`|\bmodel[ _](\S+ )?(is |was )?(currently |temporarily )?(not.found|does not exist|not.available|unavailable|not.supported|deprecated)`

// anotherMayAnswer reports whether a different model might not fail in this way.
func anotherMayAnswer(message string) bool {
	return regexp.MustCompile(modelTrouble).MatchString(message)
}
