package page

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/render"
)

// DaySpend is one day's spend on one model or workspace.
type DaySpend struct {
	Day      string          `json:"day"`
	Key      string          `json:"key"`
	Cost     analyze.Dollars `json:"cost"`
	Tokens   int64           `json:"tokens"`
	Sessions []DayShare      `json:"sessions"` // they add up to it
}

// A DayShare is one session's part of a DaySpend.
type DayShare struct {
	render.Tuple
	// Session is an index in the history's sessions, or -1 for all those that the page lacks.
	Session int
	Cost    float64
	Tokens  int64
}

// daySpends shortens usage by day, a key, session and file.
func daySpends(r spend.UsageResult, sessions []spend.SessionRow) []DaySpend {
	index := make(map[[2]string]int, len(sessions))
	for i, s := range sessions {
		if s.SessionWork != nil && !s.Empty() {
			index[[2]string{cmp.Or(analyze.OrZero(s.ID), s.File), s.File}] = i
		}
	}
	var days analyze.Table[[2]string, DaySpend]
	var parts analyze.Table[dayPart, analyze.Spend]
	for _, row := range r.Rows {
		at, held := index[[2]string(row.Keys[2:])]
		if !held {
			at = -1
		}
		day := days.At([2]string(row.Keys[:2]))
		day.Day, day.Key, day.Cost, day.Tokens = row.Keys[0], row.Keys[1], day.Cost+row.Cost, day.Tokens+row.Tokens.Total
		parts.At(dayPart{day, at}).Merge(&row.Spend)
	}
	for part, sum := range parts.All {
		part.day.Sessions = append(part.day.Sessions, DayShare{Session: part.session, Cost: sum.Cost.Rounded(analyze.ShownDecimals), Tokens: sum.Tokens.Total})
	}
	return days.Values()
}

type dayPart struct {
	day     *DaySpend
	session int
}
