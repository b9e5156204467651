package query

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/internal/store"
)

// A Feed keeps a Listing up to date while Pi writes.
//
// It looks at the sizes and times of the files and folders, and after a change reads only the
// families of the files that changed. Entries can also be copied between strangers, so once
// in a while it reads everything again. Each wait is a multiple of the work before it, which
// bounds the share of a core that a history of any size takes.
type Feed struct {
	// Open selects the input afresh, and lends it to use.
	Open func(ctx context.Context, use func(*Input) error) error
	// Poll is the least time between two looks; 0 is half a second.
	Poll time.Duration
	// Visible, if set, gives the targets of the rows on the screen. Run's goroutine calls it.
	Visible func() []string
}

const (
	restFactor  = 10  // the wait after a look or a partial reading, in multiples of its time
	auditFactor = 100 // likewise between whole readings, if anything changed
	// The files that are read ahead of the rest, for the first screen.
	firstFiles, firstBytes = 60, 48 << 20
)

// A stamp tells whether a file or folder has changed. That of a missing one is zero.
type stamp struct{ size, modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixMilli()}
}

// feeding is the state of a running Feed. Its maps are by Listed.Target.
type feeding struct {
	visible    func() []string
	unfinished bool // some titles wait for their secrets
	emit       func(*Listing)
	last       Listing
	rows       map[string]Listed
	titles     map[string]maskedTitle
	read       map[string]*record.Session // as each was when its row was made
	problems   []record.Problem           // of the passes
	watched    map[string]stamp           // by path
	counted    bool                       // the rows have their spend
	refreshed  time.Time
	auditAt    time.Time // when a whole reading is next affordable
	partial    bool      // only families were read since the last whole reading
}

func newFeeding(emit func(*Listing)) *feeding {
	return &feeding{emit: emit, visible: func() []string { return nil }, titles: make(map[string]maskedTitle)}
}

// Run emits a listing whenever it knows more, until ctx ends.
func (f Feed) Run(ctx context.Context, emit func(*Listing)) {
	s := newFeeding(emit)
	if f.Visible != nil {
		s.visible = f.Visible
	}
	for {
		start, catchingUp := time.Now(), !s.counted || s.unfinished
		if s.due() {
			err := f.Open(ctx, func(in *Input) error { return s.refresh(ctx, in) })
			if err != nil && ctx.Err() == nil {
				s.fail(err)
			}
		}
		rest := max(restFactor*time.Since(start), cmp.Or(f.Poll, time.Second/2))
		if (catchingUp || s.unfinished) && s.last.Err == nil { // that work is not done again
			rest = 0
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
	}
}

func (s *feeding) fail(err error) {
	if s.last.Err == nil || s.last.Err.Error() != err.Error() {
		s.last.Err = err
		s.emit(new(s.last))
	}
}

// due reports whether there is anything to read.
func (s *feeding) due() bool {
	if !s.counted || s.unfinished || s.last.Err != nil || s.partial && time.Now().After(s.auditAt) {
		return true
	}
	return time.Since(s.refreshed) > time.Minute && slices.ContainsFunc(s.last.Rows, active) || s.stirred()
}

// stirred reports whether a file or folder has changed since the input was selected.
func (s *feeding) stirred() bool {
	for path, was := range s.watched {
		if stampOf(path) != was {
			return true
		}
	}
	return false
}

// active reports whether a row's status depends on the clock.
func active(row Listed) bool { return analyze.OrZero(row.Status) == record.Active }

// watch notes how the input stood when it was selected.
func (s *feeding) watch(in *Input, selected time.Time) {
	s.watched = make(map[string]stamp)
	for _, path := range in.Store.Watched() {
		now := stampOf(path)
		if age := selected.Sub(time.UnixMilli(now.modified)); age.Abs() < time.Second {
			now.size = -1 // it may have changed after it was read, so look again
		}
		s.watched[path] = now
	}
}

func (s *feeding) refresh(ctx context.Context, in *Input) error {
	start := time.Now()
	s.refreshed = start
	s.watch(in, start)
	if s.rows == nil {
		if err := s.sketch(ctx, in); err != nil {
			return err
		}
	}
	some := in.Sessions
	if s.counted && (!s.partial || start.Before(s.auditAt)) {
		some = s.changed(in)
	}
	start = time.Now()
	rows, err := in.list(ctx, some)
	if err != nil {
		return err
	}
	if len(some) == len(in.Sessions) {
		s.auditAt, s.partial = time.Now().Add(auditFactor*time.Since(start)), false
	} else if len(some) > 0 {
		s.partial = true
	}
	s.merge(in, some, rows)
	s.unfinished = false
	return s.learn(ctx, in, s.sorted())
}

// changed is the sessions whose rows may no longer hold, with their kin.
func (s *feeding) changed(in *Input) []*record.Session {
	gone := maps.Clone(s.read)
	for _, session := range in.Sessions {
		delete(gone, session.Address())
	}
	// What a file that is gone owned passes to its kin.
	all := slices.AppendSeq(slices.Clone(in.Sessions), maps.Values(gone))
	kin := store.Kin(all, func(session *record.Session) bool {
		was, row := s.read[session.Address()], s.rows[session.Address()]
		return was == nil || was == session || was.Size != session.Size || was.Modified != session.Modified ||
			was.ShortID != session.ShortID || active(row)
	})
	return slices.DeleteFunc(kin, func(session *record.Session) bool { return gone[session.Address()] != nil })
}

// merge puts the rows of the sessions that were read in place of the old, and drops those that are gone.
func (s *feeding) merge(in *Input, some []*record.Session, rows map[string]Listed) {
	read, unread := make(map[string]*record.Session), make(map[string]bool)
	for _, session := range some {
		read[session.Address()] = session
	}
	for _, session := range in.Sessions {
		if target := session.Address(); read[target] == nil {
			read[target], unread[session.File] = session, true
			if row, ok := s.rows[target]; ok {
				rows[target] = row
			}
		}
	}
	s.problems = append(slices.DeleteFunc(s.problems, func(p record.Problem) bool { return !unread[p.File] }), in.problems...)
	s.rows, s.read, s.counted = rows, read, true
}

// sketch lists the sessions from their headers, and then the newest with their titles.
func (s *feeding) sketch(ctx context.Context, in *Input) error {
	s.rows = make(map[string]Listed)
	narrowed := in.newSessions().Narrowed
	var newest []*record.Session
	for _, session := range in.Sessions {
		if session.OutOfScope || in.Skip[session] {
			continue
		}
		newest = append(newest, session)
		if !narrowed { // only its entries tell whether a filter keeps a session
			s.rows[session.Address()] = sketched(session)
		}
	}
	s.publish(in)
	slices.SortStableFunc(newest, func(x, y *record.Session) int {
		return cmp.Or(cmp.Compare(y.Modified, x.Modified), cmp.Compare(y.Created, x.Created))
	})
	first, room := make(map[*record.Session]bool), int64(firstBytes)
	for _, session := range analyze.First(newest, firstFiles) {
		if session.Size <= room {
			first[session], room = true, room-session.Size
		}
	}
	if len(first) == len(newest) {
		return nil
	}
	defer in.dropWarnings(len(in.problems))
	rows, err := in.list(ctx, slices.DeleteFunc(slices.Clone(in.Sessions), func(session *record.Session) bool { return !first[session] }))
	if err != nil {
		return err
	}
	for target, row := range rows { // without their kin, what they own is not known
		early := s.rows[target]
		row.SessionWork, row.MainModel, row.shares = nil, nil, nil
		row.Parent, row.Relation = early.Parent, early.Relation
		s.rows[target] = row
	}
	return s.learn(ctx, in, slices.DeleteFunc(s.sorted(), func(row Listed) bool { return rows[row.Target].File == "" }))
}

// sketched is what a header tells.
func sketched(s *record.Session) Listed {
	row := Listed{Target: s.Address(), Size: s.Size, Relation: spend.RelationRoot, SessionRow: spend.SessionRow{
		ID: analyze.Known(s.ID), ShortID: analyze.Known(s.ShortID), File: s.File, Workspace: analyze.Known(s.Cwd), Started: analyze.Known(s.Began()),
	}, modified: s.Modified}
	if s.Parent != nil {
		row.Parent, row.Relation = s.Parent.File, spend.RelationChild
	}
	if s.Subagent {
		row.Relation = spend.RelationSubagent
	}
	return row
}

// sorted is the rows, newest first.
func (s *feeding) sorted() []Listed {
	latest := func(row *Listed) int64 { return cmp.Or(analyze.OrZero(row.LastActivity), row.modified) }
	return slices.SortedFunc(maps.Values(s.rows), func(x, y Listed) int {
		return cmp.Or(cmp.Compare(latest(&y), latest(&x)), cmp.Compare(analyze.OrZero(y.Started), analyze.OrZero(x.Started)), cmp.Compare(x.Target, y.Target))
	})
}

func (s *feeding) publish(in *Input) {
	l := Listing{Scope: in.Redactor.String(in.Scope), Rows: s.sorted(), Warnings: slices.Concat(in.Store.Problems, s.problems)}
	if s.counted {
		l.Total = new(analyze.Spend)
	}
	for i := range l.Rows {
		row := &l.Rows[i]
		s.titles[row.Target].putOn(row)
		if s.counted {
			l.Total.Merge(&row.Spend)
		}
	}
	for i := range l.Warnings {
		l.Warnings[i].Message = in.Redactor.String(l.Warnings[i].Message)
	}
	s.last = l
	s.emit(&l)
}
