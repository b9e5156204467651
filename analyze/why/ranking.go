package why

import (
	"slices"

	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/internal/redact"
)

// A ranking keeps the heaviest pieces by each measure, since only the total tells which one ranks them.
type ranking struct {
	size                   int // 0 keeps all, under tokens
	cost, estimate, tokens shortlist
}

// A shortlist grows to twice its size before it is sorted, so that most offers cost one comparison.
type shortlist struct {
	list  []carry.Carried
	floor analyze.Size
}

func (r *ranking) offer(c *carry.Carried) {
	r.tokens.offer(c, analyze.ByTokens, r.size)
	if r.size > 0 && c.Cost > 0 {
		r.cost.offer(c, analyze.ByCost, r.size)
	}
	if r.size > 0 && c.Estimate > 0 {
		r.estimate.offer(c, analyze.ByEstimate, r.size)
	}
}

func (s *shortlist) offer(c *carry.Carried, by analyze.Measure, size int) {
	if by.LargerFirst(expenseOf(c).size(), s.floor) >= 0 {
		return
	}
	s.list = append(s.list, *c)
	if len(s.list) == 2*size {
		s.list = heaviestPieces(s.list, by, size)
		s.floor = expenseOf(&s.list[len(s.list)-1]).size()
	}
}

func heaviestPieces(list []carry.Carried, by analyze.Measure, size int) []carry.Carried {
	slices.SortStableFunc(list, func(a, b carry.Carried) int { return by.LargerFirst(expenseOf(&a).size(), expenseOf(&b).size()) })
	return analyze.First(list, size)
}

// pieces holds the heaviest by a measure, or by the next if no piece has that one.
func (r *ranking) pieces(by analyze.Measure) []carry.Carried {
	switch {
	case by == analyze.ByCost && len(r.cost.list) > 0:
		return r.cost.list
	case by != analyze.ByTokens && len(r.estimate.list) > 0:
		return r.estimate.list
	}
	return r.tokens.list
}

func (r *ranking) result(by analyze.Measure, mask *redact.Redactor) []CostlyItem {
	return costlyItems(slices.Clone(r.pieces(by)), by, r.size, mask)
}

func costlyItems(pieces []carry.Carried, by analyze.Measure, size int, mask *redact.Redactor) []CostlyItem {
	pieces = heaviestPieces(pieces, by, size)
	items := make([]CostlyItem, len(pieces))
	for i, c := range pieces {
		items[i] = CostlyItem{itemOf(&c, mask), c.Requests, expenseOf(&c).result()}
	}
	return items
}
