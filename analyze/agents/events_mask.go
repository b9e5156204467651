package agents

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"piscope/internal/redact"
)

// SuPi's own rules for a payload. They are blunter than package redact's, and
// are applied after them so that nothing which SuPi hides is shown.
const (
	eventSecretWord = `(?:token|password|passwd|secret|api[_-]?key|authorization|credential)`
	eventSpace      = `\s\v\p{Z}\x{feff}` // JavaScript's \s
	eventMaxDepth   = 8
)

var (
	eventSecretKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + eventSecretWord) })
	// Each pattern's first group is what stays.
	eventSecretText = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`(?i)(` + eventSecretWord + `\w*=)(?:"[^"]*"|'[^']*'|[^` + eventSpace + `]+)`),
			regexp.MustCompile(`(?i)(authorization[` + eventSpace + `]*[:=][` + eventSpace + `]*)` +
				`(?:bearer[` + eventSpace + `]+)?[^;&|` + eventSpace + `]+`),
			// SuPi's third rule, for a URL's query, finds nothing that the first leaves.
		}
	})
)

func maskEventText(s string) string {
	if !strings.ContainsAny(s, ":=") {
		return s
	}
	for _, pattern := range eventSecretText() {
		s = pattern.ReplaceAllString(s, "${1}"+redact.Mask)
	}
	return s
}

// maskEventData redacts a payload and bounds its depth, keeping its key order.
func maskEventData(r *redact.Redactor, data []byte) json.RawMessage {
	m := eventMasker{in: json.NewDecoder(bytes.NewReader(r.JSON(data)))}
	m.in.UseNumber()
	m.value("", 0)
	if m.failed {
		return json.RawMessage(`"` + redact.Mask + `"`)
	}
	return m.out.Bytes()
}

// An eventMasker copies JSON token by token.
type eventMasker struct {
	in     *json.Decoder
	out    bytes.Buffer
	failed bool
}

func (m *eventMasker) next() json.Token {
	token, err := m.in.Token()
	m.failed = m.failed || err != nil
	return token
}

func (m *eventMasker) write(scalar json.Token) {
	enc := json.NewEncoder(&m.out)
	enc.SetEscapeHTML(false)
	if enc.Encode(scalar) != nil {
		m.failed = true
		return
	}
	m.out.Truncate(m.out.Len() - 1) // the newline
}

// value copies the next value, which is under key and depth levels below the payload.
func (m *eventMasker) value(key string, depth int) {
	token := m.next()
	switch {
	case eventSecretKey().MatchString(key) && !isTokenCount(key, token):
		m.replace(token, redact.Mask)
	case depth >= eventMaxDepth:
		m.replace(token, "[MaxDepth]")
	case token == json.Delim('{'):
		m.members('{', '}', depth)
	case token == json.Delim('['):
		m.members('[', ']', depth)
	default:
		if text, ok := token.(string); ok {
			token = maskEventText(text)
		}
		m.write(token)
	}
}

func (m *eventMasker) members(opening, closing byte, depth int) {
	m.out.WriteByte(opening)
	for n := 0; !m.failed && m.in.More(); n++ {
		if n > 0 {
			m.out.WriteByte(',')
		}
		var key string
		if opening == '{' {
			key, _ = m.next().(string)
			m.write(maskEventText(key))
			m.out.WriteByte(':')
		}
		m.value(key, depth+1)
	}
	m.next()
	m.out.WriteByte(closing)
}

// replace writes text in place of the value that token starts.
func (m *eventMasker) replace(token json.Token, text string) {
	m.write(text)
	for open := 0; !m.failed; token = m.next() {
		switch token {
		case json.Delim('{'), json.Delim('['):
			open++
		case json.Delim('}'), json.Delim(']'):
			open--
		}
		if open == 0 {
			return
		}
	}
}

// isTokenCount accepts a number under a key such as inputTokens or token_count.
func isTokenCount(key string, value json.Token) bool {
	if _, ok := value.(json.Number); !ok || redact.SecretKey(key) {
		return false
	}
	key = strings.ToLower(key)
	for _, count := range []string{"tokens", "tokencount", "token_count", "token-count"} {
		key = strings.ReplaceAll(key, count, " ")
	}
	return !eventSecretKey().MatchString(key)
}
