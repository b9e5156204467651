package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A hit is a match in masked text. One that is only counted may be empty.
type hit struct {
	analyze.Origin
	subject    string // not masked
	text       string
	start, end int
}

// in masks text before it looks, so that a secret is never found.
func (f *Finder) in(o analyze.Origin, text string) *hit {
	masked := f.Redactor.String(text)
	start, end, ok := f.Text.find(masked)
	if !ok || f.unlearned != nil && !strings.Contains(f.unlearned.String(text), masked[start:end]) {
		return nil
	}
	return &hit{Origin: o, text: masked, start: start, end: end}
}

// wants reports whether the query takes a kind of text. The request may be nil.
func (f *Finder) wants(o analyze.Origin, request *record.MCPRequest) bool {
	ofTool := o.Kind == analyze.CallArguments || o.Kind == analyze.ToolOutput
	return (f.Kinds == nil || slices.Contains(f.Kinds, o.Kind)) && (f.Tool == nil || ofTool && f.Tool(o.Name, request))
}

func (f *Finder) inMessage(e *work.Step) *hit {
	failure := analyze.Origin{Kind: RequestError}
	if e.Failed() && f.wants(failure, nil) && (f.Text == nil || f.Text.mayHold(e.Error.Raw)) {
		if h := f.in(failure, e.Error.String()); h != nil {
			return h
		}
	}
	if name := (analyze.Origin{Kind: SessionName}); e.Kind == record.SessionInfo && f.wants(name, nil) {
		return f.in(name, e.Name.String())
	}
	origin, _ := branch.OriginOf(e.Entry)
	if e.Kind == record.ContextEdit {
		origin.Kind = analyze.ExtensionText
	}
	if origin.Kind == "" {
		return nil
	}
	return f.inBlocks(e, origin)
}

func (f *Finder) inResult(e *work.Step) *hit {
	origin, _ := branch.OriginOf(e.Entry)
	h := f.inBlocks(e, origin)
	if h == nil && f.Text == nil && f.wants(origin, e.MCP) { // a result with no text
		return &hit{Origin: origin}
	}
	return h
}

func (f *Finder) inBlocks(e *work.Step, origin analyze.Origin) (h *hit) {
	var texts []string
	for i := 0; i < len(e.Blocks) && h == nil; i++ {
		switch b := &e.Blocks[i]; {
		case b.Kind == record.CallBlock:
			h = f.inCall(b.Tool, b.MCP, b.Args.Raw, b.Text.String)
		case f.wants(origin.Of(b), e.MCP) && f.Text.mayHold(b.Text.Raw):
			if f.common() && f.inPlainSight(b.Text.Raw) {
				return &hit{Origin: origin}
			}
			if texts == nil {
				texts = f.Redactor.Across(record.Said(e.Blocks), nil)
			}
			h = f.in(origin.Of(b), texts[i])
		}
	}
	return h
}

// inCall searches the values of a call's arguments, and not their names.
func (f *Finder) inCall(tool string, request *record.MCPRequest, args []byte, subject func() string) *hit {
	origin := analyze.Origin{Kind: analyze.CallArguments, Name: tool}
	if !f.wants(origin, request) || f.Text != nil && !f.Text.mayHold(args) {
		return nil
	}
	if f.common() && f.inPlainValue(gjson.ParseBytes(args), 1) {
		return &hit{Origin: origin, subject: subject()}
	}
	text := values(f.Redactor.JSON(args))
	if f.Text == nil { // the subject is shown beside the excerpt
		text = strings.TrimPrefix(text, subject()+"\n")
	}
	start, end, ok := f.Text.find(text)
	if !ok || f.unlearned != nil && f.Text != nil && !strings.Contains(values(f.unlearned.JSON(args)), text[start:end]) {
		return nil
	}
	return &hit{Origin: origin, subject: subject(), text: text, start: start, end: end}
}

// values is the strings and numbers in compact JSON, a line each. It reads tokens, so depth costs nothing.
func values(compact []byte) string {
	var lines []string
	for rest := string(compact); rest != ""; {
		if c := rest[0]; c != '"' && c != '-' && (c < '0' || c > '9') {
			rest = rest[1:]
			continue
		}
		token := gjson.Parse(rest)
		if rest = rest[len(token.Raw):]; !strings.HasPrefix(rest, ":") {
			lines = append(lines, cmp.Or(token.Str, strings.Trim(token.Raw, `"`)))
		}
	}
	return strings.Join(lines, "\n")
}

// inNested searches the calls that a script made, of which Pi keeps little.
func (f *Finder) inNested(e *work.Step) (h *hit, failed bool) {
	for i := range e.Call.Inner {
		n := &e.Call.Inner[i]
		origin, failed := analyze.Origin{Kind: analyze.CallArguments, Name: n.Tool}, n.Status == record.CallError
		edited := f.edited(n) != "" && (f.Failed || n.Status == record.CallOK)
		if !f.wants(origin, n.MCP) || f.Failed && !failed || f.Edited != nil && !edited {
			continue
		}
		if h := cmp.Or(f.in(origin, n.ErrorText()), f.in(origin, n.Subject())); h != nil {
			h.subject = n.Subject()
			return h, failed
		}
	}
	return nil, false
}

// excerpt is the match on one line, with what room is left given to its surroundings.
func (h *hit) excerpt() (line, found string) {
	const lead, length = 40, 140 // bytes, about two lines of a terminal
	before, match := record.Seen(h.text[:h.start]).Text, record.Seen(h.text[h.start:h.end]).Text
	h = &hit{text: before + match + record.Seen(h.text[h.end:]).Text, start: len(before), end: len(before) + len(match)}
	from := max(h.start-lead, 0)
	to := min(from+length, len(h.text))
	end := min(h.end, to)
	if at := strings.IndexFunc(h.text[from:h.start], unicode.IsSpace); from > 0 && at >= 0 {
		from += at
	}
	if at := strings.LastIndexFunc(h.text[end:to], unicode.IsSpace); to < len(h.text) && at >= 0 && to-end-at < lead {
		to = end + at
	}
	for from > 0 && !utf8.RuneStart(h.text[from]) {
		from--
	}
	for to < len(h.text) && !utf8.RuneStart(h.text[to]) {
		to++
	}
	line = oneLine(h.text[from:to])
	if strings.TrimSpace(h.text[:from]) != "" {
		line = "…" + line
	}
	if strings.TrimSpace(h.text[to:]) != "" {
		line += "…"
	}
	return line, oneLine(h.text[h.start:min(h.end, to)])
}

// oneLine returns a new string, so that a long text is not kept alive by a part of it.
func oneLine(s string) string { return strings.Clone(strings.Join(strings.Fields(s), " ")) }
