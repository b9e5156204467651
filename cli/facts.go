package cli

import (
	"context"

	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
)

type factsCmd struct {
	Table string `arg:"" enum:"requests,calls,sessions" help:"requests (to a model), calls (of a tool) or sessions."`
	targetFlags
	filterFlags
	Format render.Format `enum:"csv,jsonl" default:"csv" placeholder:"FORMAT" group:"Output:" help:"csv (the default) or jsonl."`
	JSON   bool          `name:"json" group:"Output:" help:"Short for --format jsonl."`
}

func (*factsCmd) Help() string {
	return `Prints one table of the whole history, for DuckDB, SQLite or a spreadsheet. It holds no conversation text; the columns target and workspace are paths. A row has the same key on every machine, so pooled tables can be deduplicated.

Examples:

	piscope facts requests > requests.csv
	piscope facts calls --since 7d --format jsonl
	piscope facts sessions --workspace .`
}

func (c *factsCmd) options() render.Options {
	if c.JSON {
		return render.Options{Format: formatJSONL}
	}
	return render.Options{Format: c.Format}
}

func (c *factsCmd) run(a *app) error {
	in, err := a.openRecent(c.targetFlags, c.filterFlags, store.Request{})
	if err != nil {
		return err
	}
	if err := in.LearnWorkspaces(a.ctx); err != nil {
		return err
	}
	switch o := a.options(c); c.Table {
	case "requests":
		return streamFacts(in, o, query.RequestFacts)
	case "calls":
		return streamFacts(in, o, query.CallFacts)
	default:
		return streamFacts(in, o, query.SessionFacts)
	}
}

// streamFacts writes rows as they are found.
func streamFacts[T any](in *input, o render.Options, facts func(context.Context, *query.Input, func(*T)) error) error {
	a := in.app
	out := render.NewRowWriter[T](a.env.Stdout, o)
	err := stream(a.ctx, out.Write, out.Flush, func(ctx context.Context, emit func(*T)) error { return facts(ctx, in.Input, emit) })
	if err != nil {
		return err
	}
	if len(in.Sessions) == 0 {
		a.say("%s", in.Scope)
	}
	if why := in.WhyEmpty(); why != "" {
		a.say("no rows. %s", why)
	}
	for _, note := range in.Notes() {
		a.say("%s", note)
	}
	a.printWarnings()
	return nil
}
