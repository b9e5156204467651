package spend

import "piscope/analyze"

// An Alarm is what went over a limit. Only a recorded cost can: spend that is
// unknown, unpriced or estimated never sets it off.
type Alarm struct {
	Limit analyze.Dollars `json:"limit"`
	// ByRow is set when each row has the limit, rather than the total.
	ByRow bool     `json:"byRow"`
	Over  []Excess `json:"over"`
}

// An Excess is a row, or the total, that cost more than the limit.
type Excess struct {
	Key  string          `json:"key"`
	Cost analyze.Dollars `json:"cost"`
}

// Alarm holds the total, or every row whether or not it is shown, to a limit.
func (a *Usage) Alarm(total analyze.Total, limit analyze.Dollars, byRow bool) *Alarm {
	alarm := &Alarm{Limit: limit, ByRow: byRow}
	compare := func(key string, cost analyze.Dollars) {
		if (cost - limit).Rounded(analyze.ShownDecimals) > 0 {
			alarm.Over = append(alarm.Over, Excess{key, cost})
		}
	}
	if !byRow {
		compare("total", total.Cost)
		return alarm
	}
	for _, row := range a.Result(total, 0).Rows {
		compare(row.Key, row.Cost)
	}
	return alarm
}
