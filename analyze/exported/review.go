package exported

import "piscope/internal/record"

// A Review says where an export still holds strings that look random.
type Review struct {
	// Lines counts the lines of the input whose export holds such a string.
	Lines int64 `json:"lines"`
	// Places is the first 1,000 of those lines.
	Places []record.Position `json:"places"`

	last record.Position
}

const mostReviewed = 1000

// Add notes a string. Those of one line must come together.
func (r *Review) Add(at record.Position) {
	if r.Lines > 0 && at == r.last {
		return
	}
	r.Lines, r.last = r.Lines+1, at
	if len(r.Places) < mostReviewed {
		r.Places = append(r.Places, at)
	}
}
