package spend

import (
	"regexp"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// skillBlock is what Pi puts in place of /skill:NAME, before the user's own words.
var skillBlock = regexp.MustCompile(`(?s)^<skill name="([^"]+)".*?\n</skill>`)

// A firstPrompt is the masked start of a session's first prompt with text. A
// fork's is the first of its own, since it shares the others with its source.
type firstPrompt struct {
	text string
	own  bool
}

func (p *firstPrompt) follow(e *work.Step, r *redact.Redactor) {
	if p.own || !e.StartsTurn() {
		return
	}
	own := !e.Session.Inherited(e.Entry)
	if !own && p.text != "" {
		return
	}
	text := strings.Join(r.Across(record.Texts(e.Blocks), nil), "\n")
	if skillBlock.MatchString(text) {
		text = skillBlock.ReplaceAllString(r.String(text), "/skill:$1")
	}
	if text = r.Preview(text, analyze.PreviewLength); text != "" {
		p.text, p.own = text, own
	}
}
