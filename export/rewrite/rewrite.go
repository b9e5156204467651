package rewrite

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// Keep says how much of a session an export holds.
type Keep string

// The levels of Keep.
const (
	Everything   Keep = "everything" // also what the user withdrew
	Conversation Keep = "conversation"
	Metadata     Keep = "metadata"
)

// Options are the rules of an export.
type Options struct {
	Keep      Keep
	MaxString int    // in characters; 0 cuts nothing
	KeepEnd   bool   // a cut takes out a string's middle rather than its end
	Home      string // this machine's home directory
	Redactor  *redact.Redactor
	Strict    *redact.Strict // nil masks only secrets
	Review    bool           // OnRemove is also told of LeftRandom
	// Unquote, if set, takes what the user withdrew out of a text.
	Unquote func(string) string
	// OnRemove, if set, is called once for each thing removed, with a
	// redact.Kind or a few words such as "thinking".
	OnRemove func(kind string)
}

// What is removed besides secrets, as OnRemove is told.
const (
	goneThinking  = "thinking"
	goneSignature = "signature"
	goneImage     = "image"
	goneBase64    = "base64"
	goneHome      = "home directory"
	goneLong      = "long string"
	goneDeep      = "deep payload"
	goneWide      = "wide payload"
	goneDelta     = "delta text"
	gonePartial   = "partial message"
	goneHeader    = "header value"
	goneQuote     = "quote of withdrawn text"
	goneSummary   = "stored summary"
)

// GoneText is what OnRemove is told of each text that metadata gives only the size of.
const GoneText = "text"

// A Rewriter rewrites the lines of one session. It is not safe for concurrent use.
type Rewriter struct {
	s     *record.Session
	o     Options
	homes []home
	// gone holds the current line's removals, since a block that turns out to
	// go whole takes back those of its parts.
	gone []string
	// hollowing is why Hollow is at work. Names and links then stay as the other entries have them.
	hollowing string
}

// New returns a Rewriter for the entries of s.
func New(s *record.Session, o Options) *Rewriter {
	return &Rewriter{s: s, o: o, homes: homesOf(o.Home, s.Cwd)}
}

// Supports says why s cannot be exported as JSONL, or returns nil.
func Supports(s *record.Session) error {
	switch {
	case s.Runtimes:
		return errors.New("a list of runtimes is neither a session nor a trace; export the sessions that it names")
	case s.Format == record.DebugExport && strings.HasSuffix(strings.TrimSuffix(strings.ToLower(s.File), ".gz"), ".md"):
		return errors.New("a debug export in Markdown has no JSONL form; export its JSONL variant or its session")
	}
	return nil
}

type sessionHeader struct {
	Type          string `json:"type"`
	Version       int    `json:"version,omitempty"`
	ID            string `json:"id"`
	Timestamp     string `json:"timestamp,omitempty"`
	Cwd           string `json:"cwd"`
	Title         string `json:"title,omitempty"`
	ParentSession string `json:"parentSession,omitempty"`
	Provider      string `json:"provider,omitempty"`
	ModelID       string `json:"modelId,omitempty"`
	ThinkingLevel string `json:"thinkingLevel,omitempty"`
	BranchedFrom  string `json:"branchedFrom,omitempty"`
}

// Header appends the header line, if the input had one.
func (w *Rewriter) Header(dst []byte) []byte {
	s := w.s
	if s.Format == record.DebugExport {
		return append(dst, `{"tool":"pi-debug-tool","exportedAt":"`+headerTime(s.Created)+"\"}\n"...)
	}
	if s.HeaderLine == 0 && s.Version == 0 {
		return dst
	}
	h := sessionHeader{Type: "session", ID: s.ID, Timestamp: headerTime(s.Created), Cwd: s.Cwd, Title: s.Title, ThinkingLevel: s.Thinking}
	h.Provider, h.ModelID, _ = strings.Cut(s.Model, "/")
	if s.Version > 1 {
		h.Version, h.ParentSession = s.Version, s.ParentFile
	}
	// Only version 1's fields show that Pi made up the ids of a migrated file.
	if s.Version <= 1 || s.Legacy && s.Model == "" {
		h.BranchedFrom = s.ParentFile
	}
	line, _ := json.Marshal(h) // strings and a number always encode
	return w.line(dst, line)
}

func headerTime(ms int64) string {
	if ms == 0 {
		return ""
	}
	return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z")
}

// Entry appends an entry's Raw as one compact line.
func (w *Rewriter) Entry(dst, raw []byte) []byte {
	switch {
	case len(raw) == 0:
		return dst
	case w.s.Format == record.DebugExport:
		return w.debugLine(dst, raw)
	case w.o.Keep != Metadata: // which gives an image's size
		raw = WithoutImageData(raw)
	}
	return w.line(dst, w.withoutPin(raw))
}

func (w *Rewriter) line(dst, raw []byte) []byte {
	if w.o.Keep == Metadata {
		return w.metadata(dst, raw)
	}
	line, root, event := string(raw), place{zone: structure}, ""
	switch {
	case w.s.Format == record.DebugExport:
		root.zone = verbatim
	case w.s.Trace:
		event = eventType(line)
	}
	return w.copy(dst, line, root, event)
}

// Payload is Entry for what an event of this type carries, which in a loop
// trace is less than a line. Anything but valid JSON is withheld.
func (w *Rewriter) Payload(event string, raw []byte) []byte {
	raw = redact.WithoutHeaders(WithoutImageData(raw))
	if w.s.Format == record.LoopTrace {
		raw = w.copy(nil, string(raw), place{zone: structure, level: 1}, event)
	} else {
		raw = w.Entry(nil, raw)
	}
	return w.o.Redactor.Payload(raw)
}

// Arguments applies the rules for a tool call to its arguments, which must be valid JSON.
func (w *Rewriter) Arguments(raw []byte) string {
	return strings.TrimSuffix(string(w.copy(nil, string(raw), place{zone: free}, "")), "\n")
}

// copy appends a value that lies at root as one line. event is empty outside a trace.
func (w *Rewriter) copy(dst []byte, value string, root place, event string) []byte {
	c := copier{w: w, in: w.withoutSplitSecrets(value), out: dst, event: event}
	c.secrets = w.o.Redactor.InDocument(c.in)
	c.value(root)
	w.flush()
	if line := c.out[len(dst):]; !utf8.Valid(line) {
		c.out = append(c.out[:len(dst)], bytes.ToValidUTF8(line, []byte("\ufffd"))...)
	}
	return append(c.out, '\n')
}

// Text applies the rules for strings to s. Metadata holds only ids and names,
// so there it neither cuts nor takes anything for a blob.
func (w *Rewriter) Text(s string) string {
	if w.hollowing != "" { // the line has yet to meet the export's rules
		return s
	}
	if w.o.Keep == Metadata {
		return w.plainText(withoutAccount(s), textRules{id: true, reach: onlyPersonal})
	}
	return w.plainText(s, textRules{limit: w.o.MaxString})
}

func (w *Rewriter) plainText(s string, rules textRules) string {
	secrets := w.o.Redactor.InText(s)
	s = w.clean(w.mask(s, 0, len(s), secrets), len(secrets) > 0, rules)
	w.flush()
	return s
}

func (w *Rewriter) note(kind string) { w.gone = append(w.gone, kind) }

func (w *Rewriter) flush() {
	for _, kind := range w.gone {
		w.removed(kind)
	}
	w.gone = w.gone[:0]
}

func (w *Rewriter) removed(kind string) {
	if w.o.OnRemove != nil {
		w.o.OnRemove(kind)
	}
}
