package sessiontest

import (
	"cmp"
	"slices"
	"time"
)

// The simulated provider counts three characters as a token and keeps the last
// prompt as a prefix cache for five minutes.
const (
	charsPerToken = 3
	imageChars    = 4800
	framingTokens = 3 // in every prompt, and never cached
	cacheLifetime = 5 * time.Minute
)

// part is a stretch of a prompt. Equal parts hold the same text.
type part struct {
	key    string
	tokens int
}

type cache struct {
	model Model
	at    time.Time
	parts []part
}

func tokens(chars int) int { return (chars + charsPerToken - 1) / charsPerToken }

func total(parts []part) int {
	n := 0
	for _, p := range parts {
		n += p.tokens
	}
	return n
}

// prompt returns what a request at the leaf would send: the system prompt and tools, then the messages.
func (s *Session) prompt() []part {
	var parts []part
	if system := JSON(s.leaf.promptInForce()); len(system) > len(JSON(System{})) {
		parts = append(parts, part{string(system), tokens(len(system))})
	}
	for _, e := range s.leaf.context() {
		parts = append(parts, part{e.id, tokens(e.chars)})
	}
	return parts
}

// context lists what is sent after e: the last compaction's summary, then the messages kept, as edited.
func (e *entry) context() (sent []*entry) {
	live := pathTo(e)
	for _, c := range slices.Backward(live) {
		if c.firstKept != "" {
			from := slices.IndexFunc(live, func(e *entry) bool { return e.id == c.firstKept || e == c })
			sent, live = append(sent, c), live[from:]
			break
		}
	}
	edited := map[string]*entry{}
	for _, e := range live {
		if e.edits != "" {
			edited[e.edits] = e
		}
	}
	for _, e := range live {
		if now := cmp.Or(edited[e.id], e); e.edits == "" && e.firstKept == "" && now.chars > 0 {
			sent = append(sent, now)
		}
	}
	return sent
}

// request bills a request that starts now, and caches its prompt.
func (s *Session) request(outputTokens int) *Usage {
	parts, shared := s.prompt(), 0
	if s.cache.model == s.model && s.now.Sub(s.cache.at) <= cacheLifetime {
		for shared < min(len(parts), len(s.cache.parts)) && parts[shared] == s.cache.parts[shared] {
			shared++
		}
	}
	s.cache = cache{s.model, s.now, parts}
	read, fresh := total(parts[:shared]), total(parts[shared:])
	if s.model.Rates.CacheWrite == 0 {
		// Providers that do not charge for cache writes report them as input.
		return s.model.Price(framingTokens+fresh, outputTokens, read, 0)
	}
	return s.model.Price(framingTokens, outputTokens, read, fresh)
}
