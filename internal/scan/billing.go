package scan

import (
	"cmp"
	"slices"
	"strings"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// billing decides what each entry adds to the total.
//
// A sub-agent's spend can be recorded in its own file, on its parent's tool
// result, in that result's details, or in several of those. It belongs to its
// own file when that is read, and otherwise to the first result that reports it.
type billing struct {
	children  children
	seen      map[string]bool // keys of runs and refs of retrospectives
	charges   []record.Charge // reused for every entry
	revisions revisions
	pruner    pruner
	// listPrices is nil when nothing is to be estimated.
	listPrices func(model string) *record.Prices
}

func newBilling(sessions []*record.Session) billing {
	return billing{
		children: children{
			sessions: sessions, files: NewFileIndex(sessions), inPlace: make(map[*record.Session]bool), moved: make(map[string]*record.Session),
		},
		revisions: newRevisions(sessions), seen: make(map[string]bool),
	}
}

func (b *billing) charge(d *decode.Entry) {
	e := &d.Entry
	b.charges = b.charges[:0]
	if e.HasUsage {
		b.charges = append(b.charges, recorded(e))
	}
	if e.Role == record.User {
		b.children.turnBegan = e.Time
	}
	if len(e.Runs) > 0 {
		b.chargeRuns(e)
	}
	if e.Pooled && !e.Copy {
		b.charges[0].Usage = b.children.drain(e)
	}
	if r := e.Retro; r != nil && r.Usage != nil && !b.repeats(r.Ref) {
		b.delegate(record.NoModel, r.Usage)
	}
	if u := b.revisions.add(d); u != nil {
		b.delegate(record.NoModel, u)
	}
	b.pruner.add(d)
	if d.Stated != nil {
		b.restate(d)
	}
	if e.Uncounted != nil && (!e.Counted() || e.ID == "" && b.repeats(string(e.Raw))) { // with no id, only its text tells a copy
		e.Uncounted = nil
	}
	if e.Counted() {
		e.Charges = b.charges
		for i := range e.Charges {
			b.estimate(e, &e.Charges[i])
		}
	}
}

// restate replaces the charges with those that an export worked out from the whole history.
func (b *billing) restate(d *decode.Entry) {
	b.charges = b.charges[:0]
	if d.HasUsage {
		b.charges = append(b.charges, recorded(&d.Entry))
		b.charges[0].Usage = d.Stated.Own
	}
	b.charges = append(b.charges, d.Stated.Delegated...)
	if d.Revision != nil && len(d.Stated.Delegated) > 0 {
		d.Uncounted = nil
	}
	for i := range d.Runs {
		run := &d.Runs[i]
		holds := func(c record.Charge) bool {
			return (c.Source == record.FromDelegated) != run.Billed && c.Usage.Tokens() >= run.Usage.Tokens()
		}
		run.Repeat = run.Repeat || run.Charged() && !slices.ContainsFunc(b.charges, holds)
	}
}

// estimate gives c its list price if it has tokens and no usable cost.
func (b *billing) estimate(e *record.Entry, c *record.Charge) {
	if b.listPrices == nil || c.Usage.Priced() || c.Usage.Empty() {
		return
	}
	model := c.Model
	if c.Source == record.FromSummaries { // Pi summarises with the model in force
		model = cmp.Or(e.Setting.Behind, e.Setting.Model)
	}
	prices := b.listPrices(model)
	if prices == nil {
		return
	}
	rates := *prices
	reply := c.Source == record.FromReplies && e.Role == record.Assistant
	if oneRequest := reply || c.Source == record.FromSummaries || c.Source == record.FromWarming; !oneRequest {
		rates.Tiers = nil // a sum does not tell how large each prompt was
	}
	c.Estimate = rates.Cost(&c.Usage)
}

func (b *billing) repeats(key string) bool {
	seen := b.seen[key]
	b.seen[key] = true
	return seen
}

func (b *billing) delegate(model string, u *record.Usage) {
	b.charges = append(b.charges, record.Charge{Source: record.FromDelegated, Model: model, Usage: *u})
}

func (b *billing) chargeRuns(e *record.Entry) {
	b.children.link(e)
	completeModels(e)
	for i := range e.Runs {
		run := &e.Runs[i]
		if run.Child == e.Session || run.Child != nil && run.Child.Empty {
			run.Child = nil // that file does not hold the spend
		}
		run.Repeat = run.Key != "" && run.HasUsage && b.repeats(run.Key)
		if !run.HasUsage && run.Child != nil {
			e.Uncounted = nil // what the details say of this run, its file counts
		}
	}
	if again := billedAgain(e); again.Tokens() > 0 {
		b.charges[0].Usage = b.charges[0].Usage.Minus(&again)
	}
	for i := range e.Runs {
		switch run := &e.Runs[i]; {
		case run.Charged() && !run.Billed:
			b.delegate(cmp.Or(run.Model, record.NoModel), &run.Usage)
		case run.Charged() || !run.Billed || run.Repeat || e.Pooled:
		case run.HasUsage:
			b.charges[0].Usage = b.charges[0].Usage.Minus(&run.Usage)
		case run.Child != nil && len(e.Runs) == 1: // all that the result bills is this child
			b.charges[0].Usage = record.Usage{}
		}
	}
}

// completeModels gives each run's model the provider that it lacks, if the parent or
// another run of e uses the same model.
func completeModels(e *record.Entry) {
	byID := make(map[string]string)
	for _, run := range slices.Backward(e.Runs) { // so that the first wins
		if !strings.HasPrefix(run.Model, record.NoProvider) {
			byID[record.ModelID(run.Model)] = run.Model
		}
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		id := strings.TrimPrefix(run.Model, record.NoProvider)
		same := func(other string) bool { return id != "" && record.ModelID(other) == id && other != run.Model }
		switch {
		case run.Answered && id == run.Model:
		case same(e.Setting.Model):
			run.Model = e.Setting.Model
		case same(e.Setting.Behind):
			run.Model = e.Setting.Behind
		case id != run.Model && same(byID[id]):
			run.Model = byID[id]
		}
	}
}

// billedAgain is the part of e's usage that an earlier result reported. A result
// may list old runs and bill only some of them, so this is no more than what it
// bills beyond its new runs.
func billedAgain(e *record.Entry) record.Usage {
	beyondNew, beyondAll := e.Usage, e.Usage
	for i := range e.Runs {
		if run := &e.Runs[i]; run.Billed {
			beyondAll = beyondAll.Minus(&run.Usage)
			if !run.Repeat {
				beyondNew = beyondNew.Minus(&run.Usage)
			}
		}
	}
	return beyondNew.Minus(&beyondAll)
}

// recorded is the spend that Pi's own total has for e.
func recorded(e *record.Entry) record.Charge {
	c := record.Charge{Model: e.BilledModel, Usage: e.Recorded()}
	switch {
	case e.Role == record.Assistant, e.Subtype == record.ReplyTotal, e.Subtype == record.RoundedReplyTotal:
		c.Source = record.FromReplies
	case e.Role == record.ToolResult:
		c.Source, c.Model = record.FromTools, record.NoModel
	case e.Kind != record.UsageEntry:
		c.Source, c.Model = record.FromSummaries, record.NoModel
	case e.Subtype == record.CacheWarm:
		c.Source = record.FromWarming
	default:
		c.Source = record.FromOther
	}
	return c
}
