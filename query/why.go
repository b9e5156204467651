package query

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/internal/record"
)

// WhyItems is how many single items Why usually lists.
const WhyItems = 20

// Why traces spend to the content that caused it, and lists the costliest items.
func Why(ctx context.Context, in *Input, only record.Selector, items int, say analyze.Phrasing) (r why.Result, err error) {
	if err := in.selectTools(ctx, only); err != nil {
		return r, err
	}
	if in.Only != nil {
		in.unmatchedBy = calls.HowToDeclare(in.previews(in.Only.Undeclared()))
	}
	analysis := why.New(why.Options{Options: in.replayOptions(ctx), Items: items, Only: in.Only})
	analysis.KeepSourceItems(1)
	total, err := in.total(ctx, analysis)
	if err != nil {
		return r, err
	}
	r = analysis.Result(total, say)
	for i, heaviest := range analysis.SourceItems(r.Sources) {
		if len(heaviest) > 0 {
			r.Sources[i].Costliest = heaviest[0].Position
		}
	}
	return r, in.maskWhy(ctx, &r)
}

// Whatif replays the input under a change, or with none searches for those that pay.
func Whatif(ctx context.Context, in *Input, change whatif.Change) (r whatif.Result, err error) {
	history := whatif.NewHistory(in.replayOptions(ctx))
	total, err := in.total(ctx, history)
	if err != nil {
		return r, err
	}
	known, byKey := history.Names.Known(), make(map[string]string)
	for _, server := range slices.Backward(known) {
		byKey[calls.ServerKey(server)] = server
	}
	change.Without = slices.Clone(change.Without)
	for i, name := range change.Without {
		if server := byKey[calls.ServerKey(name)]; server != "" {
			change.Without[i] = server
		} else if !history.Names.Declares(name) {
			return r, ExplainedError{unknownServer("--without", name, known)}
		}
	}
	return history.Result(total, change), nil
}

func (in *Input) replayOptions(ctx context.Context) whatif.Options {
	return whatif.Options{
		Models: in.models(0), Zone: in.Zone, Redactor: in.Redactor, LongCache: in.Store.LongCache(),
		Elsewhere: sync.OnceValue(func() *whatif.Called { return in.calledElsewhere(ctx) }),
		Config: func(workspace string) record.Config {
			return once(&in.settings, &in.knownConfigs, workspace, in.Store.Config)
		},
		Policy: func(model, workspace string) record.Policy {
			return once(&in.settings, &in.knownPolicies, [2]string{model, workspace}, func([2]string) record.Policy { return in.Store.Policy(model, workspace, false) })
		},
	}
}

// CheckPriced refuses a model that Whatif could not price.
func (r *Reader) CheckPriced(model string) error {
	switch info := r.Store.Model(model); {
	case info.ListPrices != nil:
		return nil
	case info.Window > 0:
		return fmt.Errorf("--use-model: %s has no price; give it a cost in models.json", model)
	}
	return notFound("--use-model: no model %q; near names: %s", model, strings.Join(analyze.Nearest(model, r.Store.ModelNames()), ", "))
}
