package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

const (
	fewestSessions = 3
	// mostObstacles bounds memory. When the table is full, those met in one session make room.
	mostObstacles = 50_000
)

// A Recurring obstacle is one that several sessions met in the same words. Forks of one
// session count as one. Its position and texts are of the latest, masked and then cut.
type Recurring struct {
	record.Position
	Obstacle string `json:"obstacle"`
	Subject  string `json:"subject"`
	Sessions int    `json:"sessions"`
	Failures int    `json:"failures"`
	// Worked is the latest attempt that got past it, or nil if none was seen to.
	Worked *Fix `json:"worked"`

	Source *record.Session `json:"-"`
	Tool   string          `json:"-"`
}

// Quotes visits each text of r, with the file that it is from.
func (r *Recurring) Quotes(visit func(file, text string)) {
	visit(r.File, r.Obstacle)
	visit(r.File, r.Subject)
	r.Worked.quotes(visit)
}

type obstacleTable struct {
	mask *redact.Redactor
	rows map[uint64]*obstacle
	// family is the same for a session and its forks, which share their first entry.
	family uint64
	full   bool // making room no longer helps
}

type obstacle struct {
	families []uint64 // sorted
	failures int
	worked   *Fix
	changed  bool       // worked is another command, which says more than a plain retry
	shown    *Recurring // once it recurs
}

func (t *obstacleTable) meet(e *work.Step) {
	if t.family != 0 {
		return
	}
	id := e.ID
	if e.Session.IDless || e.Session.Legacy {
		id = ""
	}
	t.family = xxh3.HashStringSeed(id, uint64(max(e.Time, 0))) | 1
}

func (t *obstacleTable) end() { t.family = 0 }

// add takes a failure, and what got past it if anything did.
func (t *obstacleTable) add(a *attempt, by *fix, since *trail) {
	if !mayRecur(a, by, since) {
		return
	}
	o := t.row(obstacleKey(a))
	if o == nil {
		return
	}
	o.failures++
	at, known := slices.BinarySearch(o.families, t.family)
	if !known {
		o.families = slices.Insert(o.families, at, t.family)
	}
	if by != nil {
		if changed := by.subject != a.subject || len(by.ran) > 0; changed && (!known || !o.changed) || o.worked == nil {
			o.worked, o.changed = by.quoted(t.mask), changed
		}
	}
	if !known && len(o.families) >= fewestSessions {
		o.shown = &Recurring{
			Position: record.Position{File: a.session.File, Line: a.line}, Obstacle: t.mask.Preview(a.Obstacle, quoteRunes),
			Subject: a.quoted(t.mask), Source: a.session, Tool: a.tool,
		}
	}
}

// mayRecur is true of an obstacle in the surroundings. A fault in the code of the day is
// none: one that an edit mended, or a red check, unless it passed with the code as it was.
func mayRecur(a *attempt, by *fix, since *trail) bool {
	switch {
	case a.Signature == 0 || a.Obstacle == noAnswer || a.kind == EditStruggle || a.kind == ProviderStruggle:
		return false
	case by != nil:
		return !by.afterEdit
	}
	return a.kind != CheckStruggle && !since.editedSince(a.line)
}

// obstacleKey keeps names and paths, since another missing file is another obstacle.
// It drops the workspace, the shell's own prefix, and numbers that stand alone.
func obstacleKey(a *attempt) uint64 {
	text := a.Obstacle
	if cwd := a.session.Cwd; len(cwd) > 1 {
		text = strings.ReplaceAll(text, cwd, "")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(w string) bool { return strings.Trim(w, "0123456789") == "" })
	for len(words) > 0 && slices.Contains([]string{"usr", "bin", "bash", "sh", "zsh", "line"}, words[0]) {
		words = words[1:]
	}
	if a.TimedOut { // the message fits any command
		words = a.command().words
	}
	return xxh3.HashString(a.tool + " " + strings.Join(words, " "))
}

// row is nil if the key is new and there is no room.
func (t *obstacleTable) row(key uint64) *obstacle {
	if o := t.rows[key]; o != nil || t.full {
		return o
	}
	if t.rows == nil {
		t.rows = map[uint64]*obstacle{}
	}
	if len(t.rows) == mostObstacles {
		for key, o := range t.rows {
			if len(o.families) == 1 {
				delete(t.rows, key)
			}
		}
		if t.full = len(t.rows) > mostObstacles*3/4; t.full {
			return nil
		}
	}
	t.rows[key] = new(obstacle)
	return t.rows[key]
}

func (t *obstacleTable) result() []Recurring {
	var all []Recurring
	for _, o := range t.rows {
		if o.shown != nil {
			r := *o.shown
			r.Sessions, r.Failures, r.Worked = len(o.families), o.failures, o.worked
			all = append(all, r)
		}
	}
	slices.SortFunc(all, func(a, b Recurring) int {
		return cmp.Or(cmp.Compare(b.Sessions, a.Sessions), cmp.Compare(b.Failures, a.Failures),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Obstacle, b.Obstacle))
	})
	return all
}
