package page

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/spend"
)

// DaySpend is one day's spend on one model or workspace.
type DaySpend struct {
	Day    string          `json:"day"`
	Key    string          `json:"key"`
	Cost   analyze.Dollars `json:"cost"`
	Tokens int64           `json:"tokens"`
	// Sessions add up to it. They are rows of an index in the history's sessions, cost
	// and tokens. Those that the page lacks share one row, whose index is -1.
	Sessions [][3]float64 `json:"sessions"`
}

// DaySpends shortens usage by day, a key, session and file.
func DaySpends(r spend.UsageResult, sessions []spend.SessionRow) []DaySpend {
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
		part.day.Sessions = append(part.day.Sessions, [3]float64{float64(part.session), sum.Cost.Rounded(analyze.ShownDecimals), float64(sum.Tokens.Total)})
	}
	return days.Values()
}

type dayPart struct {
	day     *DaySpend
	session int
}
