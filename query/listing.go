package query

import (
	"cmp"
	"context"
	"slices"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A Listing is the sessions of a selection, as far as they are known. It never changes.
type Listing struct {
	Scope string
	Rows  []Listed // newest first
	// Total is nil until every file has been read.
	Total    *analyze.Spend
	Warnings []record.Problem // masked
	// Err says why the selection cannot be read now. The rows are then the last that could.
	Err error
}

// A Listed session is a row of Sessions. Its SessionWork is nil until that is known. Its
// name and first prompt are masked, and nil until its secrets have been learned.
type Listed struct {
	spend.SessionRow
	// Target is a word that leads a command to this session alone.
	Target string
	// Parent is the File of the session that it came from, if that was found.
	Parent   string
	Relation spend.Relation
	// Size is the bytes of the file when it was last looked at.
	Size int64
	// Hidden is set if a command of its own failed with no error flag.
	Hidden bool

	modified int64            // orders a row whose entries have not been read
	shares   []spend.UsageRow // by groupings
}

// groupings are the keys of a share. The last tells its session.
var groupings = []spend.Dimension{spend.Day, spend.Project, spend.Model, spend.Address}

// A Group is a row of Usage, with the sessions that spent it. Each has only its spend in the group.
type Group struct {
	Key string
	analyze.Spend
	Rows []Listed
}

// Groups divides the spend by day, project or model: the latest day first, or else
// the costliest. It is nil until the total is known.
func (l *Listing) Groups(by spend.Dimension) []Group {
	at := slices.Index(groupings, by)
	if l.Total == nil || at < 0 {
		return nil
	}
	var table analyze.Table[string, Group]
	for _, row := range l.Rows {
		var parts analyze.Table[string, analyze.Spend]
		for i := range row.shares {
			parts.At(row.shares[i].Keys[at]).Merge(&row.shares[i].Spend)
		}
		for key, part := range parts.All {
			g, own := table.At(key), analyze.OrZero(row.SessionWork)
			own.Spend = *part
			member := row
			member.SessionWork = &own
			g.Key, g.Rows = key, append(g.Rows, member)
			g.Merge(part)
		}
	}
	groups := table.Values()
	slices.SortFunc(groups, func(x, y Group) int {
		if by.IsPeriod() {
			return cmp.Compare(y.Key, x.Key)
		}
		return cmp.Or(analyze.CostlierFirst(x.Spend, y.Spend), cmp.Compare(x.Key, y.Key))
	})
	return groups
}

// hiddenFailures is the sessions that have one.
type hiddenFailures map[*record.Session]bool

func (hiddenFailures) Needs() work.Parts   { return work.Verdicts }
func (hiddenFailures) End(*record.Session) {}

func (h hiddenFailures) Add(e *work.Step) {
	if e.Counted() && e.Verdict.IsHidden() {
		h[e.Session] = true
	}
}

// list reads some of the input's sessions, which must include their kin, and returns
// their rows by Target. Names and prompts are not yet masked with learned secrets.
func (in *Input) list(ctx context.Context, some []*record.Session) (map[string]Listed, error) {
	part, selection := *in, *in.Selection
	part.Selection, selection.Sessions = &selection, some
	if selection.Known == nil {
		selection.Known = in.Sessions
	}
	sessions, shares := part.newSessions(), spend.NewUsage(in.Zone, groupings...)
	sessions.Prompts = in.Redactor
	hidden := hiddenFailures{}
	total, err := part.total(ctx, sessions, shares, hidden)
	if err != nil {
		return nil, err
	}
	rows := make(map[string]Listed)
	for _, g := range sessions.Agents() {
		if g.File == nil || !g.Listed {
			continue
		}
		row := Listed{SessionRow: g.Row(), Target: g.File.Address(), Relation: g.Relation, Size: g.File.Size, Hidden: hidden[g.File.Session]}
		if g.Parent != nil && g.Parent.File != nil {
			row.Parent = g.Parent.File.File
		}
		rows[row.Target] = row
	}
	for _, share := range shares.Result(total, 0).Rows {
		target := share.Keys[len(groupings)-1]
		if row, ok := rows[target]; ok {
			row.shares = append(row.shares, share)
			rows[target] = row
		}
	}
	return rows, nil
}
