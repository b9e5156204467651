package search

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"piscope/internal/record"
)

func TestTextIsFoundAsItWasSeen(t *testing.T) {
	for _, c := range []struct{ query, text, found string }{
		{"istanbul", "to İSTANBUL!", "İSTANBUL"},
		{"DIŞ", "a dış b", "dış"},
		{"strasse", "Große Straße 1", "Straße"},
		{"straße", "ß STRASSE 1", "STRASSE"},
		{"οδος", "ΟΔΟΣ", "ΟΔΟΣ"},
		{"file", "a ﬁle", "ﬁle"},
		{"résumé", "my re\u0301sume\u0301.pdf", "re\u0301sume\u0301"},
		{"re\u0301sume\u0301", "my RÉSUMÉ", "RÉSUMÉ"},
		{"장", "x\u110c\u1161\u11bcy", "\u110c\u1161\u11bc"},
		{"fail cart", "\x1b[31mFAIL\x1b[0m\x1b[2m cart\x1b[0m", "FAIL\x1b[0m\x1b[2m cart"},
		{"cafe", "cafe\u0301", ""},
		{"자", "장", ""},
		{"31m", "\x1b[31mred", ""},
	} {
		raw, _ := json.Marshal(c.text)
		p := Literal(c.query)
		if start, end, _ := p.find(c.text); c.text[start:end] != c.found || c.found != "" && !p.Sieve.Passes(raw) {
			t.Errorf("%q in %q: found %q, want %q; the sieve passes it: %v", c.query, c.text, c.text[start:end], c.found, p.Sieve.Passes(raw))
		}
	}
	p, _ := Regex(`^fail \S+é$`)
	if start, end, _ := p.find("\x1b[31mFAIL\x1b[0m cafe\u0301"); start != 5 || end != 20 {
		t.Errorf("the expression is found at %d to %d", start, end)
	}
}

func TestSieveKnowsEverySpelling(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	pieces := append(strings.Split("aeisSkKfIİıßẞſ\u212aﬁéÉẹ\u0301\u0323\u0307σςΣᾳ\u2126ω가각\u1100\u1161\u11a8𐐀𐐨 m1", ""), "\x1b[1m", "\x1b[38;5;1m", "\x1b")
	for range 3000 {
		var text, raw string
		for range 1 + rng.IntN(12) {
			text += pieces[rng.IntN(len(pieces))]
		}
		for _, r := range text {
			if r >= ' ' && rng.IntN(20) > 0 {
				raw += string(r)
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				raw += fmt.Sprintf(`\u%04x`, unit)
			}
		}
		folded := []rune(record.Folded(text).Text + " ")
		from := rng.IntN(len(folded))
		p := Literal(string(folded[from : from+1+rng.IntN(len(folded)-from)]))
		if _, _, ok := p.find(text); ok && !p.Sieve.Passes([]byte(strings.Repeat("-", 40)+raw+strings.Repeat("-", 60))) {
			t.Fatalf("%+q is stopped in %+q", p.folded, raw)
		}
	}
	if Literal("timeout").Sieve.Passes([]byte(`\u001b[31mtime\u001b[0m is up — café`)) {
		t.Error("colours and accents alone get past the sieve")
	}
}
