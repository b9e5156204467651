package export

import (
	"context"
	"strings"

	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
)

// Strict is the stricter masks as Write or Survey taught them, or nil.
func (x *Exporter) Strict() *redact.Strict { return x.strict }

// Survey teaches the stricter masks, if any is asked for, the user names in the
// sessions and the ids that must stay.
func (x *Exporter) Survey(ctx context.Context, masks redact.Masks) error {
	x.strict = redact.NewStrict(masks)
	if x.strict == nil {
		return nil
	}
	x.strict.LearnUsers(x.env.Home)
	s := surveyor{strict: x.strict, names: map[string]bool{}, abs: x.env.Abs}
	if _, err := x.scan(ctx, x.sessions, &s); err != nil {
		return err
	}
	for name := range s.names {
		_, model, _ := strings.Cut(name, "/")
		x.strict.Keep(name)
		x.strict.Keep(model)
	}
	return nil
}

type surveyor struct {
	strict *redact.Strict
	names  map[string]bool // of models and tools; kept once every user is known
	abs    func(string) string
}

func (v *surveyor) Add(e *record.Entry) {
	v.strict.LearnUsers(string(rewrite.WithoutImageData(e.Raw)))
	v.strict.Keep(e.ID)
	v.strict.Keep(e.CallID)
	v.name(e.Model, e.BilledModel, e.Tool, e.Subtype)
	for i := range e.Blocks {
		v.strict.Keep(e.Blocks[i].CallID)
		v.name(e.Blocks[i].Tool)
	}
}

func (v *surveyor) name(names ...string) {
	for _, name := range names {
		if !v.names[name] {
			v.names[strings.Clone(name)] = true
		}
	}
}

func (v *surveyor) End(s *record.Session) {
	for _, path := range []string{s.Cwd, s.ParentFile, v.abs(s.File)} {
		v.strict.LearnUsers(path)
	}
	v.strict.Keep(s.ID)
	// Forks and sub-agents find their parents by these.
	v.strict.KeepRandom(scan.FileKey(s.File))
	v.strict.KeepRandom(scan.FileKey(s.ParentFile))
}
