package report

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
	"piscope/render"
)

// addPlans lists the plans, and gives the first in full.
func addPlans(v *render.View, r *whatif.Result, command func(string, *record.Session, ...string) string) {
	heading := "Plan 1"
	if r.Recent != nil {
		heading += ", on the whole history"
	}
	v.Add(plansTable(r), predictionFacts(r, &r.Prediction, heading))
	addAdvice(v, &r.Prediction)
	if len(r.Curve) > 1 {
		v.Add(curveTable(r))
	}
	for i := 1; i < len(r.Plans); i++ {
		v.Add(lesserPlan(r, i, command)...)
	}
}

// thresholdFlags replay the first plan's thresholds, for the reader to change.
func thresholdFlags(c whatif.Change) (flags []string) {
	for _, model := range slices.Sorted(maps.Keys(c.CompactModelAt)) {
		flags = append(flags, "--compact-at", fmt.Sprintf("%s=%s", model, render.Tokens(c.Threshold(model))))
	}
	return flags
}

func noPlanVerdict(r *whatif.Result) string {
	switch {
	case len(r.Plans) > 0:
		return ""
	case r.NeedsWindow != nil:
		return "No plan yet: the only change that pays needs a model's window."
	case r.Weighted == nil && !slices.ContainsFunc(r.Parts, func(p whatif.Row) bool { return p.Recorded > 0 || analyze.OrZero(p.Estimate).Recorded > 0 }):
		return "Nothing here can be replayed."
	}
	return fmt.Sprintf("No plan pays: nothing saves enough on the last %d days of work to be worth a change. The search covers "+
		"the cache's lifetime, warming, compacting sooner and unused MCP servers.", whatif.RecentDays)
}

// planEffect is a plan's effect on the work that it was chosen on.
func planEffect(r *whatif.Result, p *whatif.Prediction) effect {
	if p.Recent != nil {
		return effect(*p.Recent)
	}
	return effectOf(r, p)
}

// periodWords follows a saving, when there is older work that it leaves out.
func periodWords(r *whatif.Result) string {
	if r.Recent == nil {
		return ""
	}
	return fmt.Sprintf(" on the last %d days of work", whatif.RecentDays)
}

func plansTable(r *whatif.Result) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Name: "#"}, {Name: "Plan", Fit: render.Wrap, Least: 20}, {Name: "Saves"}, {Name: "Share", Drop: 1}, {Name: "Gives up", Fit: render.Wrap, Least: 11},
	}}
	if r.Recent != nil {
		t.Heading = "Plans," + periodWords(r)
	}
	for i := range r.Plans {
		p := &r.Plans[i]
		s := planEffect(r, p).leading(r.RankedBy)
		t.Add(render.Int(i+1).To(render.Within("whatif", p.Args...)), render.Text(changeWords(p.Change)), render.Text(s.amount()+s.unit).Tone(render.Good), render.Text(s.share()), render.Text(givenUp(r, p)))
	}
	return t
}

func curveTable(r *whatif.Result) *render.Table {
	t := &render.Table{
		Heading: "Each threshold alone" + periodWords(r),
		Columns: []render.Column{{Name: "Compact at"}, {Name: "Cautious saving"}, {Name: "Saving"}, {Name: "More compactions"}, {Name: "In plan 1", Fit: render.Wrap}},
	}
	for _, point := range r.Curve {
		s, planned := effect(point.Effect).leading(r.RankedBy), modelWords(point.Planned)
		if len(point.Planned) == len(r.Change.CompactModelAt) {
			planned = "yes"
		}
		t.Add(render.Tokens(point.CompactAt), s.money(s.cautious), s.money(s.Saving), render.Count(point.AddedCompactions), render.Text(planned))
	}
	return t
}

// modelWords names a few models without their providers, or counts many.
func modelWords(keys []string) string {
	const mostNamed = 2
	if len(keys) > mostNamed {
		return render.Plural(int64(len(keys)), "model")
	}
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = path.Base(key)
	}
	return strings.Join(slices.Compact(ids), " and ")
}

func changeWords(c whatif.Change) string {
	var words []string
	models := make(map[int64][]string)
	for _, key := range slices.Sorted(maps.Keys(c.CompactModelAt)) {
		models[c.Threshold(key)] = append(models[c.Threshold(key)], key)
	}
	verb := "compact "
	for _, tokens := range slices.Sorted(maps.Keys(models)) {
		words, verb = append(words, fmt.Sprintf("%s%s at %s", verb, modelWords(models[tokens]), render.Tokens(tokens))), ""
	}
	add := func(applies bool, format string, value any) {
		if applies {
			words = append(words, fmt.Sprintf(format, value))
		}
	}
	add(c.Cache != "", "%s cache", c.Cache)
	add(c.Warming != "", "warming %s", c.Warming)
	add(len(c.Without) > 0, "without %s", strings.Join(c.Without, " and "))
	return strings.Join(words, ", ")
}

func givenUp(r *whatif.Result, p *whatif.Prediction) string {
	switch more := planEffect(r, p).AddedCompactions; {
	case more > 0:
		return render.Plural(more, "more compaction")
	case p.Change.Compacts():
		return "earlier compactions"
	}
	return "nothing"
}
