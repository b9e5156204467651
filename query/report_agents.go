package query

import (
	"context"
	"slices"

	"piscope/analyze/turns"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// findAgents follows a pass in which found read its session alone, and matches the runs to their files.
func (in *Input) findAgents(ctx context.Context, found *turns.Family) (*turns.Family, error) {
	if !found.HasAgents() {
		return found, nil
	}
	offspring, err := in.Store.WithOffspring(ctx, found.Of)
	if err != nil || len(offspring) < 2 {
		return found, err
	}
	family := &turns.Family{Of: found.Of}
	return family, in.over(offspring...).rescan(ctx, family)
}

// quotable is the files whose text a report may show, so that all of them teach it what to mask.
func (r *Report) quotable(ctx context.Context) (sessions []*record.Session, err error) {
	if !r.Single {
		return r.in.Sessions, nil
	}
	r.family = &turns.Family{Of: r.in.Sessions[0]}
	if err := r.in.rescan(ctx, r.family); err != nil {
		return nil, err
	}
	r.family, err = r.in.findAgents(ctx, r.family)
	return slices.Concat(r.in.Sessions, r.family.Children), err
}

// LinkAgents gives the sub-agents among steps their files, but for those that the user withdrew.
func (r *Report) LinkAgents(steps []*turns.Step) { r.family.Link(steps, r.isWithheld) }

func (r *Report) isWithheld(line int) bool { return r.WithheldAt[line] != "" }

// AgentCount is how many sub-agents of a single session have a file.
func (r *Report) AgentCount() int { return len(r.family.Children) }

// AgentTurns reads a sub-agent's own file under the report's rules, and adds to none of its figures.
// It follows Session. The reader is nil if the user withdrew any report of that agent.
func (r *Report) AgentTurns(ctx context.Context, child *record.Session, o turns.Options) (_ *turns.Reader, withheld map[int]withdrawn.Reason, err error) {
	if slices.ContainsFunc(r.family.Reports(child), r.isWithheld) {
		return nil, nil, nil
	}
	in := r.in.over(child)
	if o.Branch, err = in.activeBranch(ctx); err != nil {
		return nil, nil, err
	}
	if o.Redactor = in.Redactor; r.Detail {
		o.Sharing = r.rewriter(child, rewrite.Options{})
	}
	reader, withheld := turns.NewReader(o), map[int]withdrawn.Reason{}
	in.Filter, in.shown = r.in.Filter, func(next scan.Consumer) scan.Consumer { return withholder{next, r, withheld} }
	return reader, withheld, in.rescan(ctx, reader)
}
