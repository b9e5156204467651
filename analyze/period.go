package analyze

// A Period is a range of times in milliseconds, both ends included.
type Period struct {
	Since int64 `json:"since"`
	Until int64 `json:"until"`
}

// Holds reports whether the time t is in the period.
func (p Period) Holds(t int64) bool { return t >= p.Since && t <= p.Until }

// Length is in milliseconds.
func (p Period) Length() int64 { return p.Until - p.Since + 1 }
