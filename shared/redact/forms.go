package redact

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// form is a kind of secret that can be told by its look.
type form struct {
	// cues are literals of which each match holds one. Text without them is not searched.
	cues []string
	// pattern's first group is the secret.
	pattern func() *regexp.Regexp
}

// wordStart is the start of a word, which may come right after a colour code,
// an escaped line end or an escape in a URL.
const wordStart = `(?:^|[^A-Za-z0-9_-]|\[[0-9;]*m|\\[nrt]|%[0-9A-F]{2})`

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func word(pattern string, cues ...string) form {
	return form{cues, lazily(wordStart + "(" + pattern + ")")}
}

var forms = sync.OnceValue(func() []form {
	return []form{
		word(`sk-(?:(?:proj|ant|svcacct|admin|or|live|test)-[\w-]{12,}|[\w-]*[A-Za-z0-9]{16}[\w-]*)`, "sk-"), // OpenAI, Anthropic
		word(`[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}`, "k_live_", "k_test_", "whsec_"),                    // Stripe
		word(`gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{22,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
		word(`gl(?:pat|rt|dt|ptt)-[\w-]{16,}`, "glpat-", "glrt-", "gldt-", "glptt-"), // GitLab
		word(`(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}`, "xox", "xapp-"),              // Slack
		word(`(?:AKIA|ASIA)[A-Z0-9]{16}\b`, "AKIA", "ASIA"),                          // AWS
		word(`AIza[\w-]{35}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}`, "AIza", "ya29.", "GOCSPX-"),
		word(`(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}`, "npm_", "hf_", "pypi-Ag"),
		word(`SG\.[\w-]{20,}\.[\w-]{30,}`, "SG."),             // SendGrid
		word(`AGE-SECRET-KEY-1[A-Z0-9]{40,}`, "AGE-SECRET-"),  // age
		word(`eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}`, ".eyJ"), // JSON Web Token
		{[]string{"hooks.slack.com"}, lazily(`hooks\.slack\.com/services/([\w/]{20,})`)},
		{[]string{"@"}, lazily(`://[^\s:/@"']*:([^\s/"'$%{<*\[][^\s/"']*|%[0-9A-F]{2}[^\s/"']*)@`)}, // a password in a URL
		{[]string{"ookie", "OOKIE"}, lazily(`(?i)\bcookie\\?["']?:[ \t]*\\?["']?([\w.-]+=[^\s$<"'\\][^\r\n"'\\]*)`)},
		{[]string{"IDENTIFIED", "identified", "PASSWORD '", "password '"}, lazily( // SQL
			`(?i)(?:identified (?:with \w+ )?by|(?:with|encrypted|login|user \w+) password) '([^'\[$%<][^']*)'`)},
		{[]string{"sudo -S", "--password-stdin", "--with-token"}, lazily( // a secret that is piped in
			`echo (?:-n )?["']?([^\s"'$\[<-][^\s"'|]*)["']? *\|[^|;]*(?:sudo -S|--password-stdin|--with-token)`)},
		{[]string{"earer "}, lazily(`[Bb]earer ([A-Za-z._~+/-]*[0-9][\w.~+/-]{11,}=*|[\w.~+/-]{24,}=*)`)},
		{[]string{"uthorization", "UTHORIZATION"}, lazily(
			`(?i)authorization\\?["']?\s*[:=]\s*\[?\\?["']?(?:bearer|basic|token|bot|apikey) +([\w.~+/-]{4,}=*)`)},
	}
})

// tokens finds the secrets of every form.
func tokens(text string) []span {
	var found []span
	for _, f := range forms() {
		for _, cue := range f.cues {
			for start, line := range linesWith(text, cue) {
				for _, match := range f.pattern().FindAllStringSubmatchIndex(line, -1) {
					found = append(found, span{start + match[2], start + match[3]})
				}
			}
		}
	}
	return found
}

// linesWith yields the lines that hold cue, each after its offset. Searching
// for a literal is far faster than running a pattern over all of the text.
func linesWith(text, cue string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for done := 0; ; {
			at := strings.Index(text[done:], cue)
			if at < 0 {
				return
			}
			start := strings.LastIndexByte(text[:done+at], '\n') + 1
			line, _, _ := strings.Cut(text[start:], "\n")
			if !yield(start, line) {
				return
			}
			done = start + len(line)
		}
	}
}

// keyBlock matches a PEM private key up to its END line. If the text was cut
// before that, it matches the base64 that follows the BEGIN line.
var keyBlock = lazily(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr])*` +
	`(?:((?s:.)*?)(?:\s|\\[nr])*-----END |((?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+))`)

func privateKeys(text string) []span {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	var found []span
	// Each block is searched alone, so that many without an END take linear time.
	const begin = "-----BEGIN "
	offset := 0
	for block := range strings.SplitSeq(text, begin) {
		if match := keyBlock().FindStringSubmatchIndex(begin + block); match != nil && offset > 0 {
			start, end := max(match[2], match[4]), max(match[3], match[5])
			if body := (span{offset - len(begin) + start, offset - len(begin) + end}); body.end-body.start >= minKeyBody {
				found = append(found, body)
			}
		}
		offset += len(block) + len(begin)
	}
	return found
}

// minKeyBody is too short for a key, and longer than Mask or "...".
const minKeyBody = 16
