package rewrite

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// A copier rewrites one valid JSON value. The decoder has bounded its depth.
type copier struct {
	w       *Rewriter
	in      string
	i       int
	out     []byte
	secrets []redact.Secret // those not yet passed
	event   string          // the type of a trace's event
}

// peek returns the first byte of the next token, passing over commas and colons.
func (c *copier) peek() byte {
	for ; ; c.i++ {
		if b := c.in[c.i]; b > ' ' && b != ',' && b != ':' {
			return b
		}
	}
}

// token passes a string, number or literal and returns where it started.
func (c *copier) token() (start int) {
	quoted := c.peek() == '"'
	start = c.i
	if quoted {
		c.i = closingQuote(c.in, start+1, 0) + 1
	} else if n := strings.IndexAny(c.in[start:], ",]} \t\r\n"); n >= 0 {
		c.i += n
	} else {
		c.i = len(c.in)
	}
	return start
}

// closingQuote returns the index of the quote that ends the string whose text
// starts at i, or len(s). The string's own quotes follow that many backslashes.
func closingQuote(s string, i, backslashes int) int {
	for start := i; ; i++ {
		n := strings.IndexByte(s[i:], '"')
		if n < 0 {
			return len(s)
		}
		i += n
		before := i - start - len(strings.TrimRight(s[start:i], `\`))
		if before%(2*backslashes+2) == backslashes {
			return i
		}
	}
}

// skip passes a value and returns it as written.
func (c *copier) skip() string {
	c.peek()
	start := c.i
	for depth := 0; ; {
		switch c.peek() {
		case '{', '[':
			depth, c.i = depth+1, c.i+1
		case '}', ']':
			depth, c.i = depth-1, c.i+1
		default:
			c.token()
		}
		if depth == 0 {
			return c.in[start:c.i]
		}
	}
}

// secretsFrom takes the secrets between start and the current position.
func (c *copier) secretsFrom(start int) []redact.Secret {
	for len(c.secrets) > 0 && c.secrets[0].Start < start {
		c.secrets = c.secrets[1:]
	}
	n := 0
	for n < len(c.secrets) && c.secrets[n].Start < c.i {
		n++
	}
	taken := c.secrets[:n]
	c.secrets = c.secrets[n:]
	return taken
}

func (c *copier) write(s string) { c.out = append(c.out, s...) }

func (c *copier) separate() { c.out = separated(c.out) }

// separated appends a comma, unless a container has just opened.
func separated(out []byte) []byte {
	if last := out[len(out)-1]; last != '{' && last != '[' {
		return append(out, ',')
	}
	return out
}

func (c *copier) value(p place) {
	tooDeep := p.zone == payload && p.depth > maxPayloadDepth
	switch b := c.peek(); {
	case tooDeep && (b == '{' || b == '['):
		c.skip()
		c.w.note(goneDeep)
		c.write(`"[nested data removed]"`)
	case b == '{':
		c.object(p)
	case b == '[':
		c.array(p)
	case p.zone == headers:
		c.skip()
		c.w.note(goneHeader)
		c.write(`"` + redact.Mask + `"`)
	case b == '"':
		c.text(c.token(), p.rules(c.w.o.MaxString))
	default:
		start := c.token()
		c.write(c.w.mask(c.in, start, c.i, c.secretsFrom(start)))
	}
}

// text writes the string token that starts at start and has just been passed.
func (c *copier) text(start int, rules textRules) {
	secrets := c.secretsFrom(start)
	raw := c.w.mask(c.in, start, c.i, secrets)
	if len(secrets) == 0 && rules.label && len(raw) <= maxLabel {
		rules.limit = 0
	}
	decoded := unquote(raw)
	if cleaned := c.w.clean(decoded, len(secrets) > 0, rules); cleaned != decoded {
		c.out = appendQuoted(c.out, cleaned)
	} else {
		c.write(raw)
	}
}

func unquote(token string) string {
	body := token[1 : len(token)-1]
	if strings.IndexByte(body, '\\') < 0 {
		return body
	}
	return record.Text{Raw: []byte(body)}.String()
}

func appendQuoted(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // it reports invalid UTF-8, having replaced it
	return dst
}

func (c *copier) array(p place) {
	c.i++
	c.write("[")
	item, over := p.item(), 0
	for n := 0; c.peek() != ']'; n++ {
		if n >= maxPayloadWidth && p.bounded() && !p.list {
			c.skip()
			over++
			continue
		}
		c.separate()
		c.value(item)
	}
	c.i++
	if over > 0 {
		c.w.note(goneWide)
		c.write(`,"[` + strconv.Itoa(over) + ` more items removed]"`)
	}
	c.write("]")
}

func (c *copier) object(p place) {
	outStart, goneStart := len(c.out), len(c.w.gone)
	c.i++
	c.write("{")
	var b block
	over := 0
	for n := 0; c.peek() != '}'; n++ {
		start := c.token()
		key := unquote(c.in[start:c.i])
		inner := p.member(key, c.event != "")
		if n >= maxPayloadWidth && p.bounded() && inner.zone != spine && !inner.label {
			c.skip()
			over++
			continue
		}
		before := len(c.out)
		c.separate()
		c.text(start, c.w.keyRules(p, key))
		c.write(":")
		c.peek()
		valueStart := c.i
		if !c.member(p, inner, key) {
			c.out = c.out[:before]
		}
		b.see(key, c.in[valueStart:c.i])
	}
	c.i++
	if over > 0 {
		c.w.note(goneWide)
		c.separate()
		c.write(`"[removed]":"` + strconv.Itoa(over) + ` more members"`)
	}
	c.write("}")
	if kind, standIn := b.standIn(); kind != "" && p.zone != verbatim && p.zone != schema {
		c.out, c.w.gone = append(c.out[:outStart], standIn...), c.w.gone[:goneStart]
		if b.full {
			c.w.note(kind)
		}
		if b.signed {
			c.w.note(goneSignature)
		}
	}
}

// member writes the value under key in the object at p, or reports that the member goes.
func (c *copier) member(p, inner place, key string) (kept bool) {
	if c.event != "" {
		if handled, kept := c.eventMember(p, key); handled {
			return kept
		}
	}
	if c.callID(p, key) {
		return true
	}
	first := c.peek()
	// Outside a trace, a list under such a key is as likely a table's headings.
	if first == '{' && p.zone != schema && p.zone != verbatim && redact.HeadersKey(key) {
		inner.zone = headers
	}
	switch kind := privateKind(key, first, p.zone); {
	case kind == "", kind == goneThinking && first == '"' && isLevel(c.in[c.i+1:]):
		c.value(inner)
		return true
	case kind == goneThinking:
		c.skip()
		c.w.note(kind)
	default:
		c.skip()
		c.w.note(kind)
	}
	return false
}
