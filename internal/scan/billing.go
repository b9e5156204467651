package scan

import "piscope/internal/record"

// billing decides what each entry adds to the total.
type billing struct {
	charges []record.Charge // reused for every entry
}

func (b *billing) charge(e *record.Entry) {
	b.charges = b.charges[:0]
	if e.HasUsage && e.Counted() {
		b.charges = append(b.charges, recorded(e))
	}
	e.Charges = b.charges
}

// recorded is the spend that Pi's own total has for e.
func recorded(e *record.Entry) record.Charge {
	c := record.Charge{Model: e.BilledModel, Usage: e.Usage}
	switch {
	case e.Role == record.Assistant:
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
