package cli

import (
	"errors"
	"time"

	"piscope/analyze"
	"piscope/analyze/limits"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type limitsCmd struct {
	targetFlags
	filterFlags
	listFlags
	Span *ageFlag `placeholder:"AGE" help:"Look back this far from each hit, as in 7d (default: the window that its message names, else 5h)."`
}

func (*limitsCmd) Help() string {
	return `A hit is a provider's refusals with no answer from it between them, in any session. Dates, --model and --workspace choose the hits; what was used before each is still counted in full.

Examples:

	piscope limits
	piscope limits --span 7d
	piscope limits --since 30d --json`
}

func (c *limitsCmd) run(a *app) error {
	o := query.LimitsOptions{Span: time.Duration(analyze.OrZero(c.Span)), Limit: c.limit()}
	if c.Span != nil && o.Span < time.Second {
		return errors.New("--span: expected a second or more, such as 5h or 7d")
	}
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	if c.Limit == nil && !c.forScripts() {
		o.Explained = report.ScreenHits
	}
	result, err := query.Limits(a.ctx, in.Input, o)
	if err != nil {
		return err
	}
	if err := in.showPrompts(c, func() []query.Unnamed { return unnamedBeforeHits(result.Hits) }); err != nil {
		return err
	}
	return in.print(c, "limits", result, func() render.View { return report.Limits(result, in.limitsOptions(o.Explained)) })
}

// limitsOptions is for the view of a result whose latest hits, or all with 0, are explained.
func (in *input) limitsOptions(explained int) report.LimitsOptions {
	return report.LimitsOptions{Explained: explained, Now: in.Now(), Named: in.named, Why: func(h *limits.Hit) string {
		spell := func(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }
		span := *in
		span.targets.Workspace = ""
		span.flags = filterFlags{dateFlags{spell(h.Start()), spell(h.Time + 999)}, "^" + h.Provider + "/"}
		return span.commandLine("why", nil)
	}}
}
