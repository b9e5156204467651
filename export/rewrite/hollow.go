package rewrite

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// Notice stands for text that is left out, and says why.
func Notice(why string) string { return "[left out: " + why + "]" }

// Hollow returns e with sizes in place of its text, as metadata has it. Its marks,
// charges and links to sub-agents stay, and its line says why the text is gone.
func Hollow(e *record.Entry, why string) *record.Entry {
	w := Rewriter{s: e.Session, o: Options{Keep: Metadata}, hollowing: why}
	raw := bytes.TrimSuffix(w.metadata(nil, e.Raw), []byte("}\n"))
	raw = append(appendQuoted(append(separated(raw), `"`+decode.SizePrefix+`withdrawn":`...), why), '}')
	read, out := decode.Line(raw), *e
	out.Raw, out.Blocks, out.Error, out.Nested = raw, read.Blocks, read.Error, read.Nested
	out.Runs = make([]record.AgentRun, len(e.Runs))
	for i, run := range e.Runs {
		run.Label = run.Type
		out.Runs[i] = run
	}
	if e.Debug != nil {
		out.Debug = read.Debug
	}
	if e.Retro != nil {
		out.Retro = read.Retro
	}
	return &out
}

// hollowSummary writes a notice as long as the summary, which may be in the context that Pi measures.
func (m *sieve) hollowSummary(o members) {
	units := decode.TextUnits([]byte(o["summary"].Raw))
	if earlier := o[decode.SizePrefix+"summary"]; earlier.Type == gjson.Number {
		m.sized(o, "summary")
		return
	}
	m.putString("summary", (Notice(m.w.hollowing) + strings.Repeat(" ", units))[:units])
}

// Strings calls use with each string of a JSON value, decoded.
func Strings(raw []byte, use func(string)) {
	s := string(raw)
	for i := 0; ; {
		n := strings.IndexByte(s[i:], '"')
		if n < 0 {
			return
		}
		end := closingQuote(s, i+n+1, 0)
		if end == len(s) {
			return
		}
		if !strings.HasPrefix(s[end+1:], ":") {
			use(unquote(s[i+n : end+1]))
		}
		i = end + 1
	}
}
