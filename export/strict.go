package export

import (
	"bufio"
	"context"
	"slices"
	"strings"
	"sync"

	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
)

// Strict is the stricter masks as Write, Survey or Glance taught them, or nil.
func (x *Exporter) Strict() *redact.Strict { return x.strict }

// Withdrawn is what Write, Survey or Glance found the user to have withdrawn, or nil if that is kept.
func (x *Exporter) Withdrawn() *withdrawn.Set { return x.withdrawn }

// Survey teaches the stricter masks the user names in the sessions and the ids that
// must stay, and finds what was withdrawn unless that is kept.
func (x *Exporter) Survey(ctx context.Context, masks redact.Masks, keep rewrite.Keep) error {
	v := x.newSurveyor(masks, keep)
	consumers := []scan.Consumer{v}
	if x.withdrawn != nil {
		consumers = append(consumers, x.withdrawn)
	}
	_, err := x.scan(ctx, x.sessions, consumers...)
	x.runFiles = v.runFiles
	v.Keep()
	return err
}

// Glance is Survey for a file of figures alone, with no personal mask. It decodes only the
// sessions that may have branches or edits, and leaves the names to the caller's own pass.
func (x *Exporter) Glance(ctx context.Context, masks redact.Masks, keep rewrite.Keep) (*Names, error) {
	v := x.newSurveyor(masks, keep)
	for _, s := range x.sessions {
		v.End(s)
	}
	if x.withdrawn == nil {
		return &v.Names, nil
	}
	tangled := slices.Clone(x.sessions)
	var workers sync.WaitGroup
	for first := range x.env.Workers {
		workers.Go(func() {
			r := bufio.NewReaderSize(nil, batchSize)
			for i := first; i < len(tangled) && ctx.Err() == nil; i += x.env.Workers {
				if withdrawn.Straight(tangled[i], r) {
					tangled[i] = nil
				}
			}
		})
	}
	workers.Wait()
	tangled = slices.DeleteFunc(tangled, func(s *record.Session) bool { return s == nil })
	if _, err := x.scanWith(ctx, tangled, scan.Options{Known: x.sessions}, x.withdrawn); err != nil {
		return nil, err
	}
	// Of all that could quote a prompt, such a file shows only a session's name.
	return &v.Names, x.learnQuotes(ctx, x.redactor, slices.DeleteFunc(tangled, func(s *record.Session) bool { return s.Name == "" }))
}

// LearnQuotes finds the withdrawn text that other entries may quote. r masks every secret that is known.
func (x *Exporter) LearnQuotes(ctx context.Context, r *redact.Redactor) error {
	return x.learnQuotes(ctx, r, slices.Clone(x.sessions))
}

func (x *Exporter) learnQuotes(ctx context.Context, r *redact.Redactor, sessions []*record.Session) error {
	sessions = slices.DeleteFunc(sessions, func(s *record.Session) bool { return !x.withdrawn.Holds(s) })
	if len(sessions) == 0 {
		return nil
	}
	return x.withdrawn.LearnQuotes(r, func(c scan.Consumer) error {
		_, err := x.scan(ctx, sessions, c)
		return err
	})
}

func (x *Exporter) newSurveyor(masks redact.Masks, keep rewrite.Keep) *surveyor {
	x.strict, x.withdrawn = redact.NewStrict(masks), nil
	if keep == rewrite.Conversation {
		x.withdrawn = new(withdrawn.Set)
	}
	if masks.Personal {
		x.strict.LearnUsers(x.env.Home)
	}
	return &surveyor{Names: Names{strict: x.strict, seen: map[string]bool{}}, personal: masks.Personal, abs: x.env.Abs, runFiles: map[string]bool{}}
}

// Names gathers those of models and tools, which the stricter masks are to spare.
type Names struct {
	strict *redact.Strict
	seen   map[string]bool
}

// Add notes the names in e.
func (n *Names) Add(e *record.Entry) {
	n.note(e.Model, e.BilledModel, e.Tool, e.Subtype)
	for i := range e.Blocks {
		n.note(e.Blocks[i].Tool)
	}
}

func (n *Names) note(names ...string) {
	for _, name := range names {
		if name != "" && !n.seen[name] {
			n.seen[strings.Clone(name)] = true
		}
	}
}

// Keep spares the names. Every user must be known by then, and the masks not in use.
func (n *Names) Keep() {
	if n.strict == nil {
		return
	}
	for name := range n.seen {
		_, model, _ := strings.Cut(name, "/")
		n.strict.Keep(name)
		n.strict.Keep(model)
	}
}

type surveyor struct {
	Names
	personal bool
	abs      func(string) string
	runFiles map[string]bool // the FileKey of each file that a sub-agent's run names
}

func (v *surveyor) Add(e *record.Entry) {
	for i := range e.Runs {
		if file := e.Runs[i].File; file != "" {
			v.runFiles[scan.FileKey(file)] = true
		}
	}
	if v.strict == nil {
		return
	}
	if v.personal {
		v.strict.LearnUsers(string(rewrite.WithoutImageData(e.Raw)))
	}
	v.Names.Add(e)
	v.strict.Keep(e.ID)
	v.strict.Keep(e.CallID)
	for i := range e.Blocks {
		v.strict.Keep(e.Blocks[i].CallID)
	}
}

func (v *surveyor) End(s *record.Session) {
	if v.strict == nil {
		return
	}
	if v.personal {
		for _, path := range []string{s.Cwd, s.ParentFile, v.abs(s.File)} {
			v.strict.LearnUsers(path)
		}
	}
	v.strict.Keep(s.ID)
	// Forks and sub-agents find their parents by these.
	v.strict.KeepRandom(scan.FileKey(s.File))
	v.strict.KeepRandom(scan.FileKey(s.ParentFile))
}
