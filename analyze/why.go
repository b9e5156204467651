package analyze

import (
	"cmp"
	"math"
	"slices"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// WhyResult traces spend to its causes. The split is an estimate, anchored on
// the provider's counts; its sum is the recorded total.
type WhyResult struct {
	Total
	// RankedBy is "tokens" when nothing has a price, and otherwise "cost".
	RankedBy string       `json:"rankedBy"`
	Sources  []SourceCost `json:"sources"`
	// Items is the costliest single pieces of content. UnpricedItems is the most
	// carried of those with no price, which Items would never reach.
	Items         []CostlyItem `json:"items"`
	UnpricedItems []CostlyItem `json:"unpricedItems"`
	Advice        []Advice     `json:"advice"`
}

// A Burden is what something cost, and how many tokens were sent for it in all.
type Burden struct {
	Cost   Dollars `json:"cost"`
	Tokens int64   `json:"tokensCarried"`
}

// burden adds up without rounding.
type burden struct {
	cost Dollars
	sent float64
}

func (b *burden) add(c *Carried, share float64) {
	b.cost, b.sent = b.cost+c.Cost*Dollars(share), b.sent+c.Sent*share
}

func (b *burden) merge(other burden) { b.cost, b.sent = b.cost+other.cost, b.sent+other.sent }

func (b burden) result() Burden { return Burden{b.cost, int64(math.Round(b.sent))} }

func heavierFirst(a, b Burden) int {
	return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Tokens, a.Tokens))
}

// A SourceCost is the burden of one cause. For MCPSchema, Name is the server.
type SourceCost struct {
	Kind ItemKind `json:"kind"`
	Name string   `json:"name" null:"zero"`
	Burden
	// Share is of the total cost, or of all tokens when they rank the sources.
	Share float64 `json:"share"`
	// Subjects is the ten heaviest files, commands or MCP tools within it.
	Subjects []SubjectCost `json:"subjects"`
}

// A SubjectCost is the burden of one file, command or MCP tool.
type SubjectCost struct {
	Subject string `json:"subject" null:"zero"`
	Burden
}

// A CostlyItem is one piece of content and what carrying it cost.
type CostlyItem struct {
	Item
	Requests int `json:"requests"`
	Burden
}

// WhyOptions is what a Why needs from outside the sessions.
type WhyOptions struct {
	Redactor *redact.Redactor
	Models   Models
	// Items is how many single items to list; 0 is all.
	Items int
	// PathsOnly leaves out commands and queries, which are conversation text.
	PathsOnly bool
}

// Why accumulates a WhyResult.
type Why struct {
	options     WhyOptions
	attribution *Attribution
	adviser     *adviser
	sources     table[origin, sourceTally]
	items       ranking
	unpriced    ranking
}

type sourceTally struct {
	burden
	subjects table[string, burden]
}

// NewWhy returns an empty accumulator.
func NewWhy(o WhyOptions) *Why {
	w := &Why{options: o, adviser: newAdviser(o), items: ranking{size: o.Items}, unpriced: ranking{size: o.Items}}
	w.attribution = NewAttribution(o.Redactor, w.carried, w.adviser.carried)
	w.attribution.pathsOnly = o.PathsOnly
	return w
}

// Add follows one entry.
func (w *Why) Add(e *record.Entry) {
	w.attribution.Add(e)
	w.adviser.add(e)
}

// End closes a session.
func (w *Why) End(s *record.Session) {
	w.attribution.End(s)
	w.adviser.end(s)
}

func (w *Why) carried(c *Carried) {
	source := w.sources.at(origin{c.Kind, c.Name})
	source.add(c, 1)
	if c.Subject != "" {
		source.subjects.at(relativeTo(c.Session.Cwd, c.Subject)).add(c, 1)
	}
	switch {
	case c.Direct || c.Kind == Unattributed:
	case c.Cost > 0:
		w.items.offer(c)
	default:
		w.unpriced.offer(c)
	}
}

// A ranking keeps the heaviest pieces. It lets its list grow to twice the size
// before it sorts, so that most offers cost one comparison.
type ranking struct {
	size  int // 0 keeps all
	list  []Carried
	floor burden
}

func (r *ranking) offer(c *Carried) {
	if c.Cost < r.floor.cost || c.Cost == r.floor.cost && c.Sent <= r.floor.sent {
		return
	}
	if r.list = append(r.list, *c); len(r.list) == 2*r.size {
		r.sort()
		last := r.list[len(r.list)-1]
		r.floor = burden{last.Cost, last.Sent}
	}
}

func (r *ranking) sort() {
	slices.SortStableFunc(r.list, func(a, b Carried) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Sent, a.Sent)) })
	r.list = first(r.list, r.size)
}

func (r *ranking) result(mask *redact.Redactor) []CostlyItem {
	r.sort()
	items := make([]CostlyItem, len(r.list))
	for i, c := range r.list {
		items[i] = CostlyItem{c.item(mask), c.Requests, burden{c.Cost, c.Sent}.result()}
	}
	return items
}

func (c *Carried) item(mask *redact.Redactor) Item {
	return Item{
		Kind: c.Kind, Name: c.Name, Subject: subjectLabel(mask, c.Session.Cwd, c.Subject), Tokens: int64(math.Round(c.Tokens)),
		Position: record.Position{File: c.Session.File, Line: c.Line},
	}
}

// Result ranks the sources and items, and words the advice.
func (w *Why) Result(total Total, say Phrasing) WhyResult {
	r := WhyResult{Total: total, RankedBy: "cost", Sources: w.sourceCosts()}
	r.Items, r.UnpricedItems = w.items.result(w.options.Redactor), w.unpriced.result(w.options.Redactor)
	if total.Cost == 0 {
		r.RankedBy, r.Items, r.UnpricedItems = "tokens", r.UnpricedItems, nil
	}
	for i := range r.Sources {
		s := &r.Sources[i]
		if s.Share = float64(s.Tokens) / float64(max(total.Tokens.Total, 1)); total.Cost > 0 {
			s.Share = float64(s.Cost / total.Cost)
		}
	}
	r.Advice = w.adviser.result(total, say)
	return r
}

func (w *Why) sourceCosts() []SourceCost {
	var grouped table[origin, sourceTally] // with MCP tools under their servers
	for o, tally := range w.sources.all {
		if o.kind != MCPSchema {
			*grouped.at(o) = *tally
			continue
		}
		server := grouped.at(origin{MCPSchema, cmp.Or(w.adviser.names.Resolve(o.name).Server, UnknownKey)})
		server.merge(tally.burden)
		server.subjects.at(o.name).merge(tally.burden)
	}
	var sources []SourceCost
	for o, tally := range grouped.all {
		sources = append(sources, SourceCost{Kind: o.kind, Name: o.name, Burden: tally.result(), Subjects: w.heaviest(&tally.subjects)})
	}
	slices.SortStableFunc(sources, func(a, b SourceCost) int { return heavierFirst(a.Burden, b.Burden) })
	return sources
}

func (w *Why) heaviest(subjects *table[string, burden]) []SubjectCost {
	var list []SubjectCost
	for subject, b := range subjects.all {
		list = append(list, SubjectCost{subject, b.result()})
	}
	slices.SortStableFunc(list, func(a, b SubjectCost) int { return heavierFirst(a.Burden, b.Burden) })
	list = slices.Clone(first(list, largestItems))
	for i := range list {
		list[i].Subject = subjectLabel(w.options.Redactor, "", list[i].Subject)
	}
	return list
}
