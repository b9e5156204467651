// Package secrets learns the secrets of sessions, so that one which is recognised in
// one place is masked in every other. A secret gives itself away by its pattern, or by
// its source: a call that reads, writes or prints credentials.
//
// Entries are left as recorded. What is learned goes into a Redactor, which then
// also covers the copies of a text in details, payloads and previews.
package secrets

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"piscope/analyze/work"
	"piscope/internal/crash"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// batchBytes is how much text one goroutine searches at a time.
const batchBytes = 128 << 10

// A Learner gathers the secrets of the entries that it is given, copies and filtered ones too.
type Learner struct {
	batch   []text
	size    int // of batch, in bytes
	running sync.WaitGroup
	slots   chan struct{}
	ids     strings.Builder // what holds the files together, and must not be masked

	lock   sync.Mutex // guards values
	values map[string]bool
	placed map[redact.Placed]bool
}

// A text is an entry as written, and the parts of its message if a secret could be split over them.
type text struct {
	raw   string
	parts []string
}

// NewLearner returns a Learner that knows nothing.
func NewLearner() *Learner {
	return &Learner{slots: make(chan struct{}, runtime.GOMAXPROCS(0)), values: map[string]bool{}, placed: map[redact.Placed]bool{}}
}

// Needs asks for the arguments, which tell a call's source.
func (*Learner) Needs() work.Parts { return work.Arguments }

// Add learns from one entry.
func (l *Learner) Add(e *work.Step) {
	l.noteIDs(e.Entry)
	if v := e.Event; v != nil && (v.Delta != "" || v.Unfinished(e.Session.Traits)) { // it may end in the middle of a secret
		return
	}
	stored(e, l.fromSource)
	t := text{raw: string(e.Raw)}
	if len(e.Blocks) > 1 {
		t.parts = record.Texts(e.Blocks)
	}
	l.batch, l.size = append(l.batch, t), l.size+len(t.raw)
	if l.size >= batchBytes {
		l.flush()
	}
}

// End notes the session's id.
func (l *Learner) End(s *record.Session) { l.ids.WriteString(s.ID + " ") }

func (l *Learner) noteIDs(e *record.Entry) {
	note := func(ids ...string) {
		for _, id := range ids {
			if id != "" {
				l.ids.WriteString(id)
				l.ids.WriteByte(' ')
			}
		}
	}
	note(time.UnixMilli(e.Time).UTC().Format("2006-01-02T15:04:05.000Z"), e.ID, e.CallID, e.Tool, e.Model, e.BilledModel, e.Subtype)
	for i := range e.Blocks {
		note(e.Blocks[i].CallID, e.Blocks[i].Tool)
	}
}

// flush searches the batch for patterns beside the pass, which takes much less time.
func (l *Learner) flush() {
	batch := l.batch
	l.batch, l.size = nil, 0
	l.slots <- struct{}{}
	l.running.Go(func() {
		defer crash.Guard()
		defer func() { <-l.slots }()
		var patterns *redact.Redactor
		for _, t := range batch {
			for _, secret := range patterns.InDocument(t.raw) {
				l.found(t.raw[secret.Start:secret.End])
			}
			if len(t.parts) > 1 {
				patterns.Across(t.parts, func(_ redact.Kind, value string) { l.found(value) })
			}
		}
	})
}

// found keeps a secret in each spelling that it may have elsewhere.
func (l *Learner) found(secret string) {
	spellings := redact.Spellings(secret)
	// A value masked whole, such as "Bearer …", can hold one that recurs alone.
	value := spellings[len(spellings)-1]
	for _, m := range redact.New().Find(value) {
		spellings = append(spellings, value[m.Start:m.End])
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, value := range spellings {
		if value = strings.TrimSpace(value); !l.values[value] && redact.Distinctive(value) {
			l.values[strings.Clone(value)] = true
		}
	}
}

// fromSource learns the values in a text that holds credentials. One of several lines
// is learned line by line, since views fold and number them.
func (l *Learner) fromSource(source redact.Source, text string) {
	for _, m := range source.Find(text) {
		for line := range strings.Lines(text[m.Start:m.End]) {
			value := strings.TrimSpace(line)
			start := m.Start + strings.Index(line, value)
			m.Start += len(line)
			if redact.Distinctive(value) {
				l.found(value)
			} else if value != "" && value != redact.Mask {
				l.placed[redact.Place(text, redact.Match{Start: start, End: start + len(value)})] = true
			}
		}
	}
}

// Inherit adds what another Learner has found.
func (l *Learner) Inherit(other *Learner) {
	if other.Count() == 0 {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	maps.Copy(l.values, other.values)
	maps.Copy(l.placed, other.placed)
	l.ids.WriteString(other.ids.String())
}

// Count is how many secrets were found so far, in all their spellings.
func (l *Learner) Count() int {
	l.flush()
	l.running.Wait()
	return len(l.values) + len(l.placed)
}

// Teach returns a Redactor that masks what r does and the secrets found so far, and how many
// those are. It leaves out any that is part of an id, a time or the name of a model or a tool,
// and returns r itself if none is left.
func (l *Learner) Teach(r *redact.Redactor) (taught *redact.Redactor, count int) {
	if l.Count() == 0 {
		return r, 0
	}
	ids := l.ids.String()
	values := slices.Collect(maps.Keys(l.values))
	for len(values) > 0 {
		hits := map[string]bool{}
		for _, m := range redact.New(values...).Find(ids) {
			if m.Kind == redact.Literal { // one that is a secret by its own shape is masked even there
				hits[ids[m.Start:m.End]] = true
			}
		}
		before := len(values)
		for hit := range hits {
			values = slices.DeleteFunc(values, func(value string) bool { return strings.Contains(hit, value) })
		}
		if len(values) == before {
			break
		}
	}
	placed := slices.DeleteFunc(slices.Collect(maps.Keys(l.placed)), func(p redact.Placed) bool {
		return p.Lead == "" && strings.Contains(ids, " "+p.Value+" ")
	})
	if count = len(values) + len(placed); count == 0 {
		return r, 0
	}
	return r.With(values, placed), count
}
