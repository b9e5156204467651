package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

func (c *diffCmd) runSplit(a *app) error {
	if c.Only != nil || c.Tolerance != 0 || c.Tool != nil || c.Server != nil || c.All {
		return errors.New("--only, --tolerance, --tool, --server and --all compare two runs; leave them out with --split")
	}
	before, after, err := c.periods(a.now())
	if err != nil {
		return err
	}
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	in.Scope += " · split at " + c.Split
	aliases := in.aliases()
	result, err := query.Split(a.ctx, in.Input, before, after, c.limit(), func(s *record.Session) string { return cmp.Or(aliases[s.File], in.targetWords(s)[0]) })
	if err != nil {
		return err
	}
	return in.print(c, "diff", result, func() render.View { return report.Split(result, a.Zone) })
}

// periods are the two sides of --split. The later runs to --until or now, and the
// earlier from --since, or else for as long as the later.
func (c *diffCmd) periods(now time.Time) (before, after analyze.Period, err error) {
	split, _, err := parseWhen(c.Split, now)
	if err != nil {
		return before, after, fmt.Errorf("--split: %w", err)
	}
	dates, err := c.filter(now)
	if err != nil {
		return before, after, err
	}
	passed := max(now.UnixMilli()-1, split.UnixMilli()) // so that 7d lasts seven days exactly
	after = analyze.Period{Since: split.UnixMilli(), Until: min(passed, cmp.Or(dates.Until, passed))}
	before = analyze.Period{Since: cmp.Or(dates.Since, max(after.Since-after.Length(), 1)), Until: after.Since - 1}
	switch {
	case split.After(now):
		err = fmt.Errorf("--split %s is in the future, so nothing comes after it; it is now %s", c.Split, now.Format("2006-01-02 15:04"))
	case after.Length() <= 0:
		err = fmt.Errorf("--until %s is before --split %s, so nothing comes after the split", c.Until, c.Split)
	case before.Length() <= 0:
		err = fmt.Errorf("--split %s must be later than %s, or nothing comes before it", c.Split, cmp.Or(c.Since, "1970"))
	}
	return before, after, err
}
