package export

import (
	"encoding/json"
	"time"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// Keep says how much of a session an export holds.
type Keep string

// The levels of Keep.
const (
	Conversation Keep = "conversation"
	Metadata     Keep = "metadata"
)

// Options are the rules of an export.
type Options struct {
	Keep      Keep
	MaxString int    // in characters; 0 cuts nothing
	Home      string // this machine's home directory
	Redactor  *redact.Redactor
	// OnRemove, if set, is called once for each thing removed.
	OnRemove func(kind string)
	// OnSecret, if set, is called with each secret found, decoded.
	OnSecret func(value string)
}

// A Rewriter rewrites the lines of one session. It is not safe for concurrent use.
type Rewriter struct {
	s *record.Session
	o Options
}

// NewRewriter returns a Rewriter for the entries of s.
func NewRewriter(s *record.Session, o Options) *Rewriter { return &Rewriter{s: s, o: o} }

// Supports says why s cannot be exported as JSONL, or returns nil.
func Supports(*record.Session, Keep) error { return nil }

// Header appends the header line, if the format has one.
func (w *Rewriter) Header(dst []byte) []byte {
	line, _ := json.Marshal(struct {
		Type      string `json:"type"`
		Version   int    `json:"version"`
		ID        string `json:"id"`
		Timestamp string `json:"timestamp"`
		Cwd       string `json:"cwd"`
	}{"session", w.s.Version, w.s.ID, time.UnixMilli(w.s.Created).UTC().Format("2006-01-02T15:04:05.000Z"), w.s.Cwd})
	return w.Entry(dst, line)
}

// Entry appends the entry raw as one compact line.
func (w *Rewriter) Entry(dst, raw []byte) []byte {
	return append(append(dst, w.o.Redactor.JSON(raw)...), '\n')
}

// Text applies the rules for strings to s.
func (w *Rewriter) Text(s string) string { return w.o.Redactor.String(s) }

func (w *Rewriter) removed(kind string) {
	if w.o.OnRemove != nil {
		w.o.OnRemove(kind)
	}
}
