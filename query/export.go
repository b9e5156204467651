package query

import (
	"context"
	"errors"

	"piscope/analyze/exported"
	"piscope/export"
	"piscope/internal/record"
)

// Export writes copies of the input that are fit to share.
func Export(ctx context.Context, in *Input, o export.Options) (r exported.Result, err error) {
	x := in.newExporter(in.Sessions)
	if x.Empty() {
		return r, ExplainedError{notFound("nothing to export: %s", in.Scope)}
	}
	r, err = x.Write(ctx, o)
	in.Redactor = x.Redactor() // what is printed names files too
	in.Warn(x.Problems()...)
	if errors.Is(err, export.ErrEmptyRange) {
		err = notFound("nothing to export: %v", err)
	}
	if err != nil {
		return r, ExplainedError{err}
	}
	return r, nil
}

func (in *Input) newExporter(sessions []*record.Session) *export.Exporter {
	return export.New(sessions, export.Env{
		Home: in.Store.Home, Abs: in.Store.Abs, Literals: in.Literals, Workers: in.Workers, Known: in.Known, Skip: in.Skip,
		Forebears: in.Store.Forebears,
		Progress:  func(sessions []*record.Session) (func(int64), func()) { return in.Progress(sessions, nil) },
	})
}
