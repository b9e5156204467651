package agents

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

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
	var out bytes.Buffer
	options := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true)}
	in, enc := eventMasker{Decoder: jsontext.NewDecoder(bytes.NewReader(r.JSON(data)), options...)}, jsontext.NewEncoder(&out, options...)
	for {
		if token, err := in.next(); err != nil || enc.WriteToken(token) != nil {
			return json.RawMessage(`"` + redact.Mask + `"`)
		}
		if in.StackDepth() == 0 {
			return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
		}
	}
}

// An eventMasker reads JSON with what SuPi hides replaced.
type eventMasker struct {
	*jsontext.Decoder
	lastString string // which before a member's value is its key
}

func (m *eventMasker) next() (jsontext.Token, error) {
	kind := m.PeekKind()
	container, tokensRead := m.StackIndex(m.StackDepth())
	underKey, inList := container == '{' && tokensRead%2 == 1, container == '[' && kind != ']'
	switch key := m.lastString; {
	case underKey && eventSecretKey().MatchString(key) && !isTokenCount(key, kind):
		return jsontext.String(redact.Mask), m.SkipValue()
	case (underKey || inList) && m.StackDepth() >= eventMaxDepth:
		return jsontext.String("[MaxDepth]"), m.SkipValue()
	}
	token, err := m.ReadToken()
	if token.Kind() == '"' {
		m.lastString = token.String()
		token = jsontext.String(maskEventText(m.lastString))
	}
	return token, err
}

// isTokenCount accepts a number under a key such as inputTokens or token_count.
func isTokenCount(key string, value jsontext.Kind) bool {
	if value != '0' || redact.SecretKey(key) {
		return false
	}
	key = strings.ToLower(key)
	for _, count := range []string{"tokens", "tokencount", "token_count", "token-count"} {
		key = strings.ReplaceAll(key, count, " ")
	}
	return !eventSecretKey().MatchString(key)
}
