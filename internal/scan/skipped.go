package scan

import (
	"context"
	"slices"

	"piscope/internal/record"
)

// skipped is the files that a run leaves unread because they end before its dates.
//
// A copy has its original's time, so none in the period can come from them. But a
// message can be appended anew, and a sub-agent's run reported again, under a later
// time. When an entry may be one of those, the files before it are read after all.
type skipped struct {
	ctx     context.Context
	workers int
	skip    map[*record.Session]bool
	rest    []*record.Session // in reading order, from the first that catchUp has not passed
}

// catchUp learns the messages and runs of the skipped files that come before the current one.
func (r *reducer) catchUp() {
	s := &r.skipped
	at := slices.Index(s.rest, r.session)
	if at <= 0 {
		return
	}
	earlier := slices.DeleteFunc(slices.Clone(s.rest[:at]), func(file *record.Session) bool { return !s.skip[file] })
	s.rest = s.rest[at:]
	inner := newReducer(earlier, Filter{}, nil)
	inner.replays.messages, inner.billing.seen = r.replays.messages, r.billing.seen
	inner.billing.children.sessions = nil            // keys do not depend on which child is which
	_, _ = inner.run(s.ctx, earlier, s.workers, nil) // the outer run reports that ctx has ended
	r.replays.messages = inner.replays.messages
}

// mayRepeatSkipped reports whether e may say again what a skipped file said, and so change what the period holds.
func (r *reducer) mayRepeatSkipped(e *record.Entry) bool {
	since := r.filter.Since
	if len(r.skipped.skip) == 0 || e.Copy {
		return false
	}
	if e.Started != 0 && e.Started < min(since, e.Session.Created) {
		// A replay from before the period matters too, as it makes copies of the results and usage that follow it.
		// What a plain fork took over long before does not, and is too common to read everything for.
		return e.Time >= min(since-lead, e.Session.Created)
	}
	if e.Time < since {
		return false
	}
	for i := range e.Runs {
		if run := &e.Runs[i]; run.Key != "" && run.HasUsage && !run.First && !r.billing.seen[run.Key] {
			if child := r.billing.children.files.Find(run.File); child == nil || child.Created < since {
				return true
			}
		}
	}
	return false
}
