package query

import (
	"context"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/cache"
	"piscope/analyze/spend"
)

// Stats sums up the input.
func Stats(ctx context.Context, in *Input) (spend.StatsResult, error) {
	stats, sessions := new(spend.Stats), in.newSessions()
	total, err := in.total(ctx, stats, sessions)
	r := stats.Result(sessions.Result(total, spend.ByActivity, 1))
	if err != nil || r.Session == nil {
		return r, err
	}
	return r, in.learnQuoted(ctx, quoted{}.addRows(*r.Session))
}

// UsageOptions group spend, and may set a limit on it.
type UsageOptions struct {
	By      []spend.Dimension
	Limit   int // of rows; 0 is none, here and in every question
	MaxCost *analyze.Dollars
	EachRow bool // MaxCost holds for each row, not for the total
	Work    bool // also tell what the work was like
	Screen  bool // rank by the total's measure; scripts are promised the order of cost
}

// Usage groups spend.
func Usage(ctx context.Context, in *Input, o UsageOptions) (spend.UsageResult, error) {
	usage := spend.NewUsage(in.Zone, o.By...)
	if o.Work {
		usage.WithWork()
	}
	total, err := in.total(ctx, usage)
	if o.Screen {
		usage.RankBy = total.Measure()
	}
	result := usage.Result(total, o.Limit)
	if o.MaxCost != nil {
		result.Alarm = usage.Alarm(total, *o.MaxCost, o.EachRow)
	}
	if err == nil && slices.Contains(o.By, spend.Session) {
		err = in.learnNamed(ctx)
	}
	files := quoted{}
	if slices.Contains(o.By, spend.Workspace) {
		in.addFolders(files, workspaceOf)
	}
	if slices.Contains(o.By, spend.Project) {
		in.addFolders(files, projectOf)
	}
	for i := range result.Rows {
		if row := &result.Rows[i]; row.Subject != nil {
			files.add(row.SubjectFile, *row.Subject)
		}
	}
	if err != nil || len(files) == 0 {
		return result, err
	}
	return result, in.learnQuoted(ctx, files)
}

const defaultStaleAfter = 10 * time.Minute

// Agents chooses whole sessions, runs and runtimes.
type Agents struct {
	Filter     spend.AgentFilter
	StaleAfter *time.Duration // nil for the default
}

func (g Agents) newSessions(in *Input) *spend.Sessions {
	sessions := in.newSessions()
	sessions.Filter = g.Filter
	if g.StaleAfter != nil {
		sessions.Clock.StaleAfter = *g.StaleAfter
	}
	return sessions
}

// Sessions lists sessions, with their first prompts if asked. Only the first shown rows are fit to print; 0 is all.
func Sessions(ctx context.Context, in *Input, g Agents, order spend.SessionOrder, prompts bool, shown, limit int) (spend.SessionsResult, error) {
	sessions := g.newSessions(in)
	if prompts {
		sessions.Prompts = in.Redactor
	}
	total, err := in.total(ctx, sessions)
	r := sessions.Result(total, order, limit)
	if err != nil {
		return r, err
	}
	if len(r.Rows) == 0 {
		in.noteUnmatched(sessions, total)
	}
	return r, in.learnQuoted(ctx, quoted{}.addRows(analyze.First(r.Rows, shown)...))
}

// Tree puts sessions under what started them.
func Tree(ctx context.Context, in *Input, g Agents, limit int) (agents.TreeResult, error) {
	sessions := g.newSessions(in)
	total, err := in.total(ctx, sessions)
	if err == nil {
		err = in.learnNamed(ctx)
	}
	r := agents.Tree(sessions, total, limit)
	if len(r.Roots) == 0 {
		in.noteUnmatched(sessions, total)
	}
	return r, err
}

// Cache lists the costliest cache misses.
func Cache(ctx context.Context, in *Input, limit int) (cache.Result, error) {
	misses := cache.NewTracker(in.models(0))
	total, err := in.total(ctx, misses)
	if err == nil {
		err = in.LearnWorkspaces(ctx)
	}
	return misses.Result(total, limit), err
}

// RequestFacts emits a row for each request.
func RequestFacts(ctx context.Context, in *Input, emit func(*spend.RequestFact)) error {
	_, err := in.total(ctx, &spend.RequestFacts{Emit: emit})
	return err
}

// CallFacts emits a row for each call.
func CallFacts(ctx context.Context, in *Input, emit func(*spend.CallFact)) error {
	return in.scan(ctx, spend.NewCallFacts(emit))
}

// SessionFacts emits a row for each session.
func SessionFacts(ctx context.Context, in *Input, emit func(*spend.SessionFact)) error {
	_, err := in.total(ctx, &spend.SessionFacts{Emit: emit, Narrowed: in.newSessions().Narrowed})
	return err
}
