package outline

import (
	"bytes"
	"strings"

	"omx/shared/textfile"
)

// inString replaces the first byte of a line that begins inside a string, so
// that the scanner takes the line for a continuation.
const inString = 0

// maxInterpolations bounds the nesting of code inside strings.
const maxInterpolations = 32

// masker blanks the comments and strings of one file.
type masker struct {
	*language
	source, code []byte
	special      [256]bool // the bytes that may open something
	nesting      int
	strayUntil   int    // the end of a line on which a quote or slash found no partner
	heredocEnd   []byte // the word that ends the here-document that begins on the next line
}

func mask(lang *language, source []byte) []byte {
	m := masker{language: lang, source: source, code: bytes.Clone(source)}
	openers := lang.quotes + lang.lineComment[:1]
	if lang.regexps {
		openers += `/\`
	}
	if lang.heredoc != "" {
		openers += "<#\\\n"
	}
	switch lang.name {
	case "lua":
		openers += "["
	case "ruby":
		openers += "="
	}
	for i := range len(openers) {
		m.special[openers[i]] = true
	}
	start := 0
	if bytes.HasPrefix(source, []byte(textfile.BOM)) {
		start = len(textfile.BOM)
		copy(m.code, "\r\r\r") // blank, and no indentation
	}
	for i := start; i < len(source); {
		if m.special[source[i]] {
			i = m.step(i)
		} else {
			i++
		}
	}
	return m.code
}

// step handles the special byte at i, and returns where code resumes.
func (m *masker) step(i int) int {
	switch b := m.source[i]; {
	case strings.IndexByte(m.quotes, b) >= 0:
		return m.quoted(i)
	case b == '\n':
		return m.heredocBody(i + 1)
	case b == '\\':
		return i + 2
	case m.opensLineComment(i):
		if end, ok := m.longBracket(i + len(m.lineComment)); ok {
			return m.blank(i, end)
		}
		return m.blank(i, lineEnd(m.source, i))
	case m.blockComments && m.at(i, "/*"):
		return m.blank(i, m.blockCommentEnd(i))
	case b == '=' && (i == 0 || m.before(i) == '\n') && m.at(i, "=begin"):
		return m.blank(i, m.past(i, "\n=end"))
	case b == '/' && m.regexps:
		return m.regexp(i)
	case b == '<' && m.heredoc != "":
		return m.heredocStart(i)
	}
	if end, ok := m.longBracket(i); ok {
		return m.blankString(i, end)
	}
	return i + 1
}

func (m *masker) opensLineComment(i int) bool {
	switch m.name {
	case "shell":
		return m.at(i, "#") && m.before(i) <= ' '
	case "php":
		return m.at(i, "//") || (m.at(i, "#") && !m.at(i, "#["))
	default:
		return m.at(i, m.lineComment)
	}
}

func (m *masker) blockCommentEnd(start int) int {
	if !m.nestComments {
		return m.past(start+2, "*/")
	}
	depth := 0
	for i := start; i < len(m.source); i++ {
		if m.at(i, "/*") {
			depth, i = depth+1, i+1
		} else if m.at(i, "*/") {
			depth, i = depth-1, i+1
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(m.source)
}

// longBracket finds the end of Lua's [[ ]] or [==[ ]==].
func (m *masker) longBracket(i int) (end int, ok bool) {
	if m.name != "lua" || !m.at(i, "[") {
		return 0, false
	}
	level := 0
	for m.at(i+1+level, "=") {
		level++
	}
	if !m.at(i+1+level, "[") {
		return 0, false
	}
	return m.past(i+level+2, "]"+strings.Repeat("=", level)+"]"), true
}

// quoted blanks the string that opens at start.
func (m *masker) quoted(start int) int {
	if start < m.strayUntil || m.isApostrophe(start) {
		return start + 1
	}
	if end, ok := m.rawString(start); ok {
		return m.blankString(start+1, end)
	}
	quote := m.source[start]
	width := 1
	if m.triples && start+2 < len(m.source) && m.source[start+1] == quote && m.source[start+2] == quote {
		width = 3
	}
	verbatim := m.name == "csharp" && m.before(start) == '@'
	multiline := width == 3 || verbatim || strings.IndexByte(m.multiline, quote) >= 0
	escapes := !verbatim && strings.IndexByte(m.raw, quote) < 0 && (width == 1 || !m.rawTriples)
	opener := m.interpolationIn(start)

	from := start + width
	for i := from; i < len(m.source); i++ {
		switch b := m.source[i]; {
		case b == quote && (width == 1 || bytes.HasPrefix(m.source[i:], m.source[start:start+width])):
			m.blankString(from, i+width)
			if m.code[i] != inString {
				m.code[i] = quote
			}
			return i + width
		case opener == "{" && m.at(i, "{{"):
			i++
		case opener != "" && b == opener[0] && m.at(i, opener):
			if end, ok := m.interpolated(i+len(opener)-1, multiline); ok {
				m.blankString(from, i+len(opener)-1)
				from, i = end, end-1
			}
		case b == '\\' && escapes && (opener != "{" || !m.at(i+1, "{")):
			i++
			if m.at(i, "\r\n") {
				i++
			}
		case b == '\n' && !multiline:
			m.strayUntil = i
			return max(from, start+1)
		}
	}
	return m.blankString(from, len(m.source))
}

// isApostrophe reports whether the quote at i belongs to a lifetime, a symbol or a number.
func (m *masker) isApostrophe(i int) bool {
	if m.source[i] != '\'' {
		return false
	}
	switch m.name {
	case "rust", "scala":
		rest := m.source[i+1 : min(i+6, len(m.source))]
		isWideCharacter := len(rest) > 0 && rest[0] >= 0x80 && bytes.IndexByte(rest, '\'') > 0
		isCharacter := m.at(i+1, `\`) || m.at(i+2, "'") || isWideCharacter
		return !isCharacter
	case "cpp", "c":
		return m.before(i)-'0' < 10 && m.before(i-1) != 'u'
	default:
		return false
	}
}

// rawString finds the end of Rust's r#"…"# and of C++'s R"x(…)x".
func (m *masker) rawString(quote int) (end int, ok bool) {
	switch {
	case m.source[quote] != '"':
	case m.name == "rust" || m.name == "swift":
		hashes := 0
		for m.before(quote-hashes) == '#' {
			hashes++
		}
		if (m.name == "rust" && m.before(quote-hashes) == 'r') || (m.name == "swift" && hashes > 0) {
			return m.past(quote+1, `"`+strings.Repeat("#", hashes)), true
		}
	case m.name == "cpp" && m.before(quote) == 'R':
		const maxTag = 16
		if tag, _, ok := bytes.Cut(m.source[quote+1:min(quote+2+maxTag, len(m.source))], []byte("(")); ok {
			return m.past(quote+1, ")"+string(tag)+`"`), true
		}
	}
	return 0, false
}

// interpolationIn returns what opens code in the string that starts at quote.
func (m *masker) interpolationIn(quote int) string {
	prefix := m.before(quote)
	switch {
	case m.nesting >= maxInterpolations:
		return ""
	case m.name == "python" && (prefix|0x20 == 'f' || (prefix|0x20 == 'r' && m.before(quote-1)|0x20 == 'f')),
		m.name == "csharp" && prefix == '$':
		return "{"
	case m.source[quote] == '\'', m.multiline == "`" && m.source[quote] != '`':
		return ""
	default:
		return m.interpolation
	}
}

// interpolated masks the code between the bracket at open and its partner.
func (m *masker) interpolated(open int, multiline bool) (end int, ok bool) {
	if open < m.strayUntil {
		return 0, false
	}
	m.nesting++
	defer func() { m.nesting-- }()
	depth, i := 0, open
	for i < len(m.source) && (multiline || m.source[i] != '\n') && i >= m.strayUntil {
		b := m.source[i]
		if m.special[b] && b != '#' {
			i = m.step(i)
			continue
		}
		i++
		depth += int(bracketDepth[b])
		if depth == 0 {
			return i, true
		}
	}
	m.strayUntil = max(m.strayUntil, i)
	return 0, false
}

// regexp blanks a /…/ literal, which is told from a division by what precedes it.
func (m *masker) regexp(start int) int {
	previous := bytes.TrimRight(m.code[max(0, start-16):start], " \t")
	opens := len(previous) == 0 || strings.IndexByte("(,=:[!&|?{;~\n", previous[len(previous)-1]) >= 0 ||
		bytes.HasSuffix(previous, []byte("return")) || bytes.HasSuffix(previous, []byte("=>"))
	if !opens || start < m.strayUntil {
		return start + 1
	}
	inClass, i := false, start+1
	for ; i < len(m.source) && m.source[i] != '\n'; i++ {
		switch b := m.source[i]; {
		case b == '\\':
			i++
		case b == '[' || b == ']':
			inClass = b == '['
		case b == '/' && !inClass:
			return m.blank(start+1, i) + 1
		}
	}
	m.strayUntil = i
	return start + 1
}

func (m *masker) heredocStart(start int) int {
	if !m.at(start, m.heredoc) || m.before(start) == '<' {
		return start + 1
	}
	marks := `-~'"`
	if m.name != "ruby" {
		marks += ` \`
	}
	c := cursor{code: m.source, pos: start + len(m.heredoc)}
	for c.pos < len(m.source) && strings.IndexByte(marks, m.source[c.pos]) >= 0 {
		c.pos++
	}
	quoted := strings.IndexByte(`'"`, m.before(c.pos)) >= 0
	word := c.word()
	if len(word) == 0 || word[0]-'0' < 10 || (!quoted && m.name != "php" && word[0]-'a' < 26) {
		return start + 1
	}
	m.heredocEnd = word
	if quoted {
		c.pos++
	}
	return c.pos
}

func (m *masker) heredocBody(start int) int {
	word := m.heredocEnd
	m.heredocEnd = nil
	if word == nil {
		return start
	}
	for i := start; i < len(m.source); i = lineEnd(m.source, i) + 1 {
		c := cursor{code: m.source[:lineEnd(m.source, i)], pos: i}
		if bytes.Equal(c.word(), word) {
			return m.blankString(start, c.pos)
		}
	}
	return m.blankString(start, len(m.source))
}

// blank replaces source[start:end] with spaces, keeps line ends, and returns end.
func (m *masker) blank(start, end int) int {
	text := m.code[start:end]
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
	return end
}

func (m *masker) blankString(start, end int) int {
	text, previous := m.code[start:end], m.before(start)
	for i, b := range text {
		switch {
		case b == '\n':
		case previous == '\n':
			text[i] = inString
		default:
			text[i] = ' '
		}
		previous = b
	}
	return end
}

func (m *masker) at(i int, text string) bool {
	return i+len(text) <= len(m.source) && string(m.source[i:i+len(text)]) == text
}

func (m *masker) before(i int) byte {
	if i <= 0 {
		return 0
	}
	return m.source[i-1]
}

// past returns the offset after the next closer, or the end of the file.
func (m *masker) past(from int, closer string) int {
	if i := bytes.Index(m.source[from:], []byte(closer)); i >= 0 {
		return from + i + len(closer)
	}
	return len(m.source)
}

func lineEnd(text []byte, from int) int {
	if i := bytes.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}
