package rewrite

import (
	"strings"

	"piscope/internal/redact"
)

// LeftRandom is what OnRemove is told, under Review, of a text that still holds
// a random-looking string. It is no removal.
const LeftRandom = "left random"

// A reach is how much of a string the stricter masks may change.
type reach uint8

const (
	anything     reach = iota
	onlyPersonal       // an extension's id, which may also be someone's address
	unlessHash         // as anything, but hexadecimal here is a checksum
	nothing            // it holds the session together
)

// random reports whether random strings in s may be masked.
func (r reach) random(s string) bool {
	return r == anything || r == unlessHash && !redact.Hexadecimal(s)
}

// reachUnder is the reach in the value under key, in the object at p.
func (p place) reachUnder(key string) reach {
	if !p.ownKeys() || !isLabel(key) && key != "loaded" && key != "registered" && key != "active" {
		if redact.HashKey(key) {
			return unlessHash
		}
		return anything
	}
	switch key {
	case "cwd", "parentSession", "branchedFrom", "sessionFile", "conversationLabel", "source", "connect":
		return anything
	case "name":
		if p.level == 0 || p.zone != structure { // a session's, or anything's
			return anything
		}
	case "type", "role", "model", "modelId", "responseModel", "provider", "status", "toolCallId", "toolName":
		return nothing
	}
	if p.zone == structure {
		return nothing
	}
	return onlyPersonal
}

// ownKeys reports whether Pi or an analysis goes by the keys of the object at p.
func (p place) ownKeys() bool { return p.zone == structure || p.zone == spine || p.zone == verbatim }

// keyRules are the rules for a key of the object at p.
func (w *Rewriter) keyRules(p place, key string) textRules {
	const longestName = 19 // a longer key may be random
	if w.o.Strict != nil && p.ownKeys() && len(key) <= longestName && !strings.ContainsAny(key, `/\@.: `) {
		return textRules{reach: nothing}
	}
	return textRules{key: true}
}

func (w *Rewriter) stricter(s string, r reach) string {
	if w.o.Strict == nil || r == nothing {
		return s
	}
	return w.o.Strict.Only(redact.Masks{Random: r.random(s), Personal: true}, s, func(kind redact.Kind) { w.note(string(kind)) })
}

// review returns s, which is about to be written.
func (w *Rewriter) review(s string, r reach) string {
	if w.o.Review && r.random(s) && redact.HoldsRandom(s) {
		w.note(LeftRandom)
	}
	return s
}
