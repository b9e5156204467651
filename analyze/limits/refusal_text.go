package limits

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// said is an error message taken apart. Patterns do it rather than a JSON
// parser, since bodies come cut, quoted within each other, or printed by Python.
type said struct {
	sentence string
	status   string // HTTP, or ""
	// words has the sentence, the text around the body and the body's codes, folded for matching.
	// It leaves out addresses and the other fields, whose names speak of credit and limits in any error.
	words string
	whole string // the message without its escapes
}

// refusalBytes bounds the text that is searched: an error can hold a whole web page.
const refusalBytes = 8 << 10

var (
	saidField = refusalPattern(`["'](?i:(raw|message|msg|status_msg|detail|error))["']\s*:\s*(?:"((?:\\.|[^"\\])+)|'((?:\\.|[^'\\])+))`)
	// OpenRouter has the provider's own words in raw, and its stock phrase in message.
	saidFieldOrder = []string{"raw", "message", "msg", "status_msg", "detail", "error"}

	saidCode    = refusalPattern(`["'](?:type|code|status|reason|quotaId|limitName)["']\s*:\s*["']([\w.-]+)`)
	saidStatus  = refusalPattern(`(?:^|(?i:error|status|code|http)\W{1,3})([45]\d\d)\b`)
	saidPrefix  = refusalPattern(`^(?:(?:[\w -]+ API error \(\d{3}\):|(?:Codex e|E)rror:|[45]\d\d:?)\s+)+`)
	saidTagged  = refusalPattern(`^\[\d+\]\[([^\]]+)\](?:\[\w+\])?$`) // z.ai: [code][sentence][request]
	saidAddress = refusalPattern(`https?://\S+`)

	saidUnescaped = strings.NewReplacer(`\n`, " ", `\u0027`, "'", `\`, "")
	saidFolded    = strings.NewReplacer("_", " ", "-", " ", "’", "'", "\n", " ", "not your usage limit", "")
)

func unwrapRefusal(message string) said {
	head := func(text string) string { return text[:min(len(text), refusalBytes)] }
	s := said{sentence: refusalSentence(message), whole: saidUnescaped.Replace(head(message))}
	if m := saidStatus().FindStringSubmatch(s.whole); m != nil {
		s.status = m[1]
	}
	parts := []string{s.whole}
	if start := strings.IndexByte(s.whole, '{'); start >= 0 {
		parts = []string{s.whole[:start], head(s.sentence)}
		if end := strings.LastIndexByte(s.whole, '}'); end > start {
			parts = append(parts, s.whole[end+1:])
		}
		for _, m := range saidCode().FindAllStringSubmatch(s.whole, -1) {
			parts = append(parts, m[1])
		}
	}
	s.words = saidFolded.Replace(strings.ToLower(saidAddress().ReplaceAllString(strings.Join(parts, " . "), "")))
	return s
}

// refusalSentence is the innermost message, or the text itself if it wraps none.
func refusalSentence(text string) string {
	const deepest = 4
	for range deepest {
		if !strings.Contains(text, "{") {
			break
		}
		fields := saidField().FindAllStringSubmatch(text, -1)
		if fields == nil {
			break
		}
		rank := func(field []string) int { return slices.Index(saidFieldOrder, strings.ToLower(field[1])) }
		best := slices.MinFunc(fields, func(a, b []string) int { return rank(a) - rank(b) })
		quoted := cmp.Or(best[2], best[3])
		if json.Unmarshal([]byte(`"`+quoted+`"`), &text) != nil {
			text = saidUnescaped.Replace(quoted)
		}
	}
	text = strings.TrimSpace(text)
	if bare := saidPrefix().ReplaceAllString(text, ""); !strings.HasPrefix(bare, "status code") {
		text = bare
	}
	return saidTagged().ReplaceAllString(text, "$1")
}
