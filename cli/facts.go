package cli

import (
	"cmp"
	"context"

	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/store"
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
	return `Prints one table of the whole history, for DuckDB, SQLite or a spreadsheet. It holds no conversation text; its last two columns, target and workspace, are paths. A row has the same key on every machine, so pooled tables can be deduplicated.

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
	switch o := a.options(c); c.Table {
	case "requests":
		return streamFacts(in, o, true, func(emit func(*spend.RequestFact)) work.Consumer {
			return &spend.RequestFacts{Emit: emit}
		})
	case "calls":
		return streamFacts(in, o, false, func(emit func(*spend.CallFact)) work.Consumer {
			return spend.NewCallFacts(emit)
		})
	default:
		return streamFacts(in, o, true, func(emit func(*spend.SessionFact)) work.Consumer {
			return &spend.SessionFacts{Emit: emit, Narrowed: in.newSessions().Narrowed}
		})
	}
}

// streamFacts writes rows as they are found. A table with spend warns of unpriced tokens.
func streamFacts[T any](in *input, o render.Options, spend bool, source func(emit func(*T)) work.Consumer) (err error) {
	a := in.app
	ctx, stop := context.WithCancel(a.ctx) // a reader that has left ends the scan
	defer stop()
	a.ctx = ctx
	out := render.NewRowWriter[T](a.env.Stdout, o)
	var failed error
	rows := source(func(row *T) {
		failed = cmp.Or(failed, out.Write(row))
		if failed != nil {
			stop()
		}
	})
	if spend {
		_, err = in.total(rows)
	} else {
		err = in.scan(rows)
	}
	err = cmp.Or(outputError(cmp.Or(failed, out.Flush())), err)
	if err != nil {
		return err
	}
	if len(in.Sessions) == 0 {
		a.say("%s", in.scope)
	}
	for _, note := range in.notes() {
		a.say("%s", note)
	}
	a.printWarnings()
	return nil
}
