package scan

import (
	"strings"

	"piscope/internal/record"
)

// A Filter chooses entries one by one, after copies are marked, so that reports
// over disjoint filters add up to the whole.
type Filter struct {
	// Since and Until are inclusive times in ms; 0 leaves that end open.
	Since, Until int64
	// Model is any part of provider/model, in any case. An entry that names no
	// model goes with the one in use at the time.
	Model string

	lastModel string // remembers the last comparison; models seldom change
	lastMatch bool
}

// Covers reports whether the time t is within the dates. An unknown time is
// only when there are none.
func (f *Filter) Covers(t int64) bool {
	if f.Since == 0 && f.Until == 0 {
		return true
	}
	inTime := f.Until == 0 || t <= f.Until
	return t != 0 && t >= f.Since && inTime
}

// MatchesModel reports whether a key holds Model, in any case. After a "^" it must begin the key, and before a "$" end it.
func (f *Filter) MatchesModel(key string) bool {
	return strings.Contains("^"+strings.ToLower(key)+"$", strings.ToLower(f.Model))
}

func (f *Filter) keeps(t int64, model string) bool {
	if f.Model != "" && model != f.lastModel {
		f.lastModel = model
		f.lastMatch = f.MatchesModel(model)
	}
	return f.Covers(t) && (f.Model == "" || f.lastMatch)
}

// Narrow is a consumer that filters by date for the consumers listed after it, so
// that one pass can serve two ranges of dates.
type Narrow struct{ Since, Until int64 }

// Add marks an entry outside the dates as the pipeline would have.
func (n Narrow) Add(e *record.Entry) {
	if f := (Filter{Since: n.Since, Until: n.Until}); !f.Covers(e.Time) {
		e.Filtered, e.Charges, e.Uncounted = true, nil, nil
	}
}

// End does nothing.
func (Narrow) End(*record.Session) {}
