package calls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Failure is the failed calls of one tool that said much the same. Where what
// they said names no fault, they have the same subject too. Its position is that
// of the latest.
type Failure struct {
	Tool     string `json:"tool"`
	Message  string `json:"message"` // masked and normalised
	Count    int64  `json:"count"`
	Sessions int    `json:"sessionCount"`
	record.Position
	// Subject is the latest call's command, path or query, masked and then cut.
	// Subjects is how many different ones the calls had.
	Subject  *string `json:"subject"`
	Subjects int     `json:"subjectCount"`
	// Alike is set if the calls demonstrably met one fault. It is not for calls with
	// neither text nor subject, an abort, failed tests that are not named, or a search whose exit status is its answer.
	Alike bool `json:"alike"`

	lines []string // of the latest call, as in failureText
}

// Suspect reports whether the failure could show a secret that only the rest of its session gives away.
func (f *Failure) Suspect() bool {
	subject := analyze.OrZero(f.Subject)
	return redact.SuspectCall(f.Tool, subject) || redact.Suspect(subject) || slices.ContainsFunc(f.lines, redact.Suspect)
}

// Mask words the message again for a Redactor that knows more. Masking the message
// would not do, since normalising changes a secret too.
func (f *Failure) Mask(r *redact.Redactor) {
	if len(f.lines) > 0 {
		masked := make([]string, len(f.lines))
		for i, line := range f.lines {
			masked[i] = r.String(line)
		}
		f.Message = failureMessage(masked)
	}
}

const (
	maxFailureGroups = 20_000
	// maxSubjectGroups keeps one-off commands from crowding out the faults that are named.
	maxSubjectGroups = maxFailureGroups / 2
	subjectRunes     = 200
)

type failureGroups struct {
	mask      *redact.Redactor
	groups    analyze.Table[failureKey, failureGroup]
	bySubject int // the groups that have a subject in their key
	ungrouped int64
	// texts holds those read so far, by their hash.
	texts    map[uint64]failureText
	subjects map[groupSubject]bool
}

type failureKey struct {
	tool, message string
	alike         bool
	tests         uint64
	// Both are 0 where the message is enough.
	subject uint64
	exit    int
}

type groupSubject struct {
	group   *failureGroup
	subject uint64
}

type failureGroup struct {
	Failure
	session *record.Session // the last one counted; sessions come one at a time
	latest  int64
	shown   uint64 // the hash of Subject
}

func newFailureGroups(r *redact.Redactor) *failureGroups {
	return &failureGroups{mask: r, texts: map[uint64]failureText{}, subjects: map[groupSubject]bool{}}
}

func (f *failureGroups) add(tool string, c *work.Call) {
	failure, subject := f.read(c), c.Subject()
	hash := subjectHash(subject)
	answer := exitIsAnswer(failure, subject)
	key := failureKey{tool: tool, message: failure.message, alike: true, tests: failure.tests}
	if answer || !failure.namesFault {
		key.subject, key.exit, key.alike = hash, failure.exit, hash != 0 && !answer && !failure.aborted && !failure.unnamedTests
	}
	g := f.group(key)
	if g == nil {
		f.ungrouped++
		return
	}
	if g.Count == 0 || c.Time >= g.latest {
		g.Position, g.latest, g.lines = c.Position(), c.Time, failure.lines
		if hash != g.shown {
			g.Subject, g.shown = analyze.Known(analyze.CutSubject(f.mask, subject, subjectRunes)), hash
		}
	}
	if hash != 0 && !f.subjects[groupSubject{g, hash}] {
		f.subjects[groupSubject{g, hash}] = true
		g.Subjects++
	}
	if g.session != c.Session {
		g.session, g.Sessions = c.Session, g.Sessions+1
	}
	g.Count++
}

// group is nil if the key is new and there is no room for it.
func (f *failureGroups) group(key failureKey) *failureGroup {
	if g := f.groups.Index[key]; g != nil {
		return g
	}
	bySubject := key.subject != 0
	if len(f.groups.Index) >= maxFailureGroups || bySubject && f.bySubject >= maxSubjectGroups {
		return nil
	}
	if bySubject {
		f.bySubject++
	}
	g := f.groups.At(key)
	g.Tool, g.Message, g.Alike = key.tool, key.message, key.alike
	return g
}

// subjectHash ignores only white space, as another path or pattern is another
// command. It is 0 for no subject.
func subjectHash(subject string) uint64 {
	words := strings.Fields(subject)
	if len(words) == 0 {
		return 0
	}
	return xxh3.HashString(strings.Join(words, " "))
}

// read spares masking a text again: most failures recur word for word.
func (f *failureGroups) read(c *work.Call) failureText {
	if c.Result != nil && slices.ContainsFunc(c.Result.Blocks, func(b record.Block) bool { return b.Evicted }) {
		return failureText{message: "(no longer in the file)"} // its notice is the same for any fault
	}
	if c.Result != nil && slices.ContainsFunc(c.Result.Blocks, func(b record.Block) bool { return b.Kind == record.TextBlock && b.Hollow() }) {
		return failureText{message: "(text left out)"}
	}
	if c.Result == nil || c.MCP != nil || len(c.Result.Blocks) != 1 {
		text := c.ErrorText()
		failure := readFailure(f.mask, text)
		failure.namesFault = failure.namesFault && text != analyze.OrZero(c.MCP).Error // the proxy's code fits any fault
		return failure
	}
	hash := xxh3.Hash(c.Result.Blocks[0].Text.Raw)
	failure, known := f.texts[hash]
	if !known {
		if len(f.texts) == maxFailureGroups {
			clear(f.texts)
		}
		failure = readFailure(f.mask, c.ErrorText())
		f.texts[hash] = failure
	}
	return failure
}

func (f *failureGroups) result() []Failure {
	var all []Failure
	for _, g := range f.groups.All {
		all = append(all, g.Failure)
	}
	rank := func(f Failure) int { // faults come before answers and aborts
		if f.Alike {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Message, b.Message))
	})
	return all
}
