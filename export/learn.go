package export

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// learn adds the secrets that were found to the redactor, but for those that
// could be ordinary words or would mask what holds the files together.
func (x *Exporter) learn(ctx context.Context, found map[string]struct{}) error {
	guard := idGuard{values: map[string]struct{}{}}
	for value := range found {
		value = strings.TrimSpace(value)
		if redact.Distinctive(value) && !slices.Contains(x.env.Literals, value) {
			guard.values[value] = struct{}{}
		}
	}
	if len(guard.values) == 0 {
		return nil
	}
	guard.finder = redact.New(slices.Collect(maps.Keys(guard.values))...)
	if _, err := x.scan(ctx, x.sessions, &guard); err != nil {
		return err
	}
	x.learned = len(guard.values)
	x.redactor = redact.New(slices.AppendSeq(slices.Clone(x.env.Literals), maps.Keys(guard.values))...)
	return nil
}

// Learn writes nothing, and only teaches Redactor the secrets of the sessions.
func (x *Exporter) Learn(ctx context.Context) error {
	rules := x.rules()
	rules.Keep = rewrite.Conversation
	first, err := x.pass(nil, func(p *pass) error { return x.rewrite(ctx, p, rules) })
	if err != nil {
		return err
	}
	return x.learn(ctx, first.secrets)
}

// An idGuard drops the values that are part of an id, a time or the name of a
// model or a tool.
type idGuard struct {
	values map[string]struct{}
	finder *redact.Redactor
	ids    []byte
}

func (g *idGuard) Add(e *record.Entry) {
	g.ids = time.UnixMilli(e.Time).UTC().AppendFormat(g.ids[:0], "2006-01-02T15:04:05.000Z ")
	g.note(e.ID, e.CallID, e.Tool, e.Model, e.BilledModel, e.Subtype)
	for i := range e.Blocks {
		g.note(e.Blocks[i].CallID, e.Blocks[i].Tool)
	}
	g.spare(string(g.ids))
}

func (g *idGuard) End(s *record.Session) { g.spare(s.ID) }

func (g *idGuard) note(ids ...string) {
	for _, id := range ids {
		if id != "" {
			g.ids = append(append(g.ids, id...), ' ')
		}
	}
}

// spare drops the values in ids. One that is a secret by its own shape stays,
// since it is masked even there.
func (g *idGuard) spare(ids string) {
	for _, m := range g.finder.Find(ids) {
		if m.Kind == redact.Literal {
			hit := ids[m.Start:m.End]
			maps.DeleteFunc(g.values, func(value string, _ struct{}) bool { return strings.Contains(hit, value) })
			g.finder = redact.New(slices.Collect(maps.Keys(g.values))...)
		}
	}
}
