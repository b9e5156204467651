package scan

import (
	"piscope/internal/decode"
	"piscope/internal/record"
)

// pruner turns the running totals of pi-context-prune's summariser into what each adds.
// They name no model, leave out cached tokens and go back with the branch, so that is Uncounted.
type pruner struct {
	session *record.Session
	totals  []record.Usage // rising: those that a later one may build on
	// reported is what the usage entries that newer versions write have held since the last total.
	reported record.Usage
}

func (p *pruner) add(e *decode.Entry) {
	reports := e.Kind == record.UsageEntry && e.Subtype == "context_prune"
	if !reports && e.PrunerTotal == nil || e.Repeat {
		return
	}
	if e.Session != p.session {
		*p = pruner{session: e.Session}
	}
	if reports {
		p.reported.Add(&e.Usage)
		return
	}
	added := *e.PrunerTotal
	for ; len(p.totals) > 0; p.totals = p.totals[:len(p.totals)-1] {
		if last := &p.totals[len(p.totals)-1]; last.Input <= added.Input && last.Output <= added.Output {
			added = added.Minus(last)
			break
		}
	}
	if added = added.Minus(&p.reported); added.Tokens() > 0 {
		e.Uncounted = new(added)
	}
	p.totals, p.reported = append(p.totals, *e.PrunerTotal), record.Usage{}
}
