package scan

import "piscope/internal/record"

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
