package agents

import (
	"cmp"
	"path"
	"slices"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
)

// Descendants counts everything below a node, by status where that is known.
type Descendants struct {
	Count     int `json:"count"`
	Active    int `json:"active"`
	Completed int `json:"completed"`
	Failed    int `json:"failed"`
	Aborted   int `json:"aborted"`
	Stale     int `json:"stale"`
	// UnknownCost is how many of them have no recorded spend.
	UnknownCost int `json:"unknownCost"`
}

// A Node is a session, a sub-agent's run or an observed runtime.
type Node struct {
	// ID is that of the runtime, else of the session, else the run's own name.
	ID *string `json:"id"`
	// ShortID works as a target. A run with no file has none.
	ShortID   *string        `json:"shortId"`
	SessionID *string        `json:"sessionId"`
	ParentID  *string        `json:"parentId"`
	Relation  spend.Relation `json:"relation"`
	Depth     int            `json:"depth"`
	Label     string         `json:"label"`
	Named     bool           `json:"-"` // Label is a name, not a stand-in for one
	File      *string        `json:"file"`
	Model     *string        `json:"model"`
	Origin    *string        `json:"origin"`
	Launcher  *string        `json:"launcher"`
	spend.Standing
	LastActivity *int64 `json:"lastActivity"`
	// Matches is false for a node that is shown only as the ancestor of a match.
	Matches bool `json:"matches"`
	// Own is nil when nothing is recorded, or when it is counted under the
	// runtime that CountedUnder names.
	Own          *analyze.Spend `json:"own"`
	CountedUnder *string        `json:"countedUnder"`
	// WithDescendants and Descendants also cover what an AgentFilter hides.
	WithDescendants *analyze.Spend `json:"withDescendants"`
	Descendants     Descendants    `json:"descendants"`
	Children        []*Node        `json:"children"`
	// ReportedIn and ReportedAt are the file and line that tell of a run with no file.
	ReportedIn string `json:"-"`
	ReportedAt int    `json:"-"`
}

// TreeResult is who started what. With no filter or limit, the own spend of
// its nodes adds up to the total.
type TreeResult struct {
	analyze.Total
	// Matching is the own spend of the matches, if there is an AgentFilter.
	Matching *analyze.Spend `json:"matching"`
	// Count is the number of nodes before the limit.
	Count int     `json:"nodeCount"`
	Roots []*Node `json:"roots"`
	// Nodes is the same nodes, each followed by its descendants.
	Nodes []*Node `json:"-"`
}

// deepestNesting keeps the JSON within what common parsers accept. A node at
// this depth lists all of its descendants as Children.
const deepestNesting = 50

// A bough is an agent with what its subtree adds up to.
type bough struct {
	*spend.Agent
	node     Node
	up       *bough
	children []*bough
	latest   int64
	shown    bool
}

// Tree arranges what was read by who started it, the family with the latest
// activity first. It keeps the first limit nodes, or all if that is 0.
func Tree(a *spend.Sessions, total analyze.Total, limit int) TreeResult {
	r := TreeResult{Total: total}
	if a.Filter.Narrows() {
		r.Matching = new(analyze.Spend)
	}
	roots := boughs(a)
	for _, b := range slices.Backward(descend(nil, roots, 0)) {
		b.sumUp()
		if r.Matching != nil && b.node.Matches && b.Own != nil {
			r.Matching.Merge(b.Own)
		}
	}
	slices.SortStableFunc(roots, func(x, y *bough) int { return cmp.Compare(y.latest, x.latest) })
	shown := slices.DeleteFunc(descend(nil, roots, 0), func(b *bough) bool { return !b.shown })
	r.Count = len(shown)
	var line []*Node // the latest node at each depth
	for _, b := range analyze.First(shown, limit) {
		n := &b.node
		line, r.Nodes = append(line[:n.Depth], n), append(r.Nodes, n)
		if n.Depth == 0 {
			r.Roots = append(r.Roots, n)
		} else {
			holder := line[min(n.Depth-1, deepestNesting)]
			holder.Children = append(holder.Children, n)
		}
	}
	return r
}

// boughs returns the roots, with children in the order they started.
func boughs(a *spend.Sessions) (roots []*bough) {
	agents := a.Agents()
	slices.SortStableFunc(agents, func(x, y *spend.Agent) int { return cmp.Compare(x.Started, y.Started) })
	of := make(map[*spend.Agent]*bough, len(agents))
	for _, g := range agents {
		matches := a.Filter.Keeps(g)
		of[g] = &bough{Agent: g, node: describe(g, matches), latest: g.Last, shown: matches}
	}
	for _, g := range agents {
		b := of[g]
		b.up = of[g.Parent]
		if b.up == nil {
			roots = append(roots, b)
		} else {
			b.up.children = append(b.up.children, b)
		}
	}
	return roots
}

// descend appends each bough before its descendants, and sets its depth.
func descend(order, siblings []*bough, depth int) []*bough {
	for _, b := range siblings {
		b.node.Depth = depth
		order = descend(append(order, b), b.children, depth+1)
	}
	return order
}

// sumUp adds b, whose descendants have been summed, to its parent.
func (b *bough) sumUp() {
	if b.up == nil {
		return
	}
	b.up.shown, b.up.latest = b.up.shown || b.shown, max(b.up.latest, b.latest)
	up := &b.up.node
	if b.node.WithDescendants != nil {
		up.WithDescendants = cmp.Or(up.WithDescendants, new(analyze.Spend))
		up.WithDescendants.Merge(b.node.WithDescendants)
	}
	up.Descendants.merge(b.node.Descendants)
	if b.Listed {
		up.Descendants.count(b.Agent)
	}
}

func (d *Descendants) merge(o Descendants) {
	*d = Descendants{
		d.Count + o.Count, d.Active + o.Active, d.Completed + o.Completed, d.Failed + o.Failed,
		d.Aborted + o.Aborted, d.Stale + o.Stale, d.UnknownCost + o.UnknownCost,
	}
}

func (d *Descendants) count(g *spend.Agent) {
	d.Count++
	if g.Own == nil && g.Holder == nil {
		d.UnknownCost++
	}
	switch analyze.OrZero(g.Status) {
	case record.Active:
		d.Active++
	case record.Completed:
		d.Completed++
	case record.Failed:
		d.Failed++
	case record.Aborted:
		d.Aborted++
	case record.Stale:
		d.Stale++
	}
}

func describe(g *spend.Agent, matches bool) Node {
	n := Node{
		ID: analyze.Known(g.ID), ShortID: analyze.Known(g.ShortID), SessionID: analyze.Known(g.SessionID), ParentID: analyze.Known(g.ParentID),
		Relation: g.Relation, Label: cmp.Or(g.Name, g.Origin), Named: g.Name != "", Model: analyze.Known(g.Model), Origin: analyze.Known(g.Origin),
		Launcher: analyze.Known(g.Launcher), Standing: g.Standing, LastActivity: analyze.Known(g.Last), Matches: matches, Own: g.Own,
	}
	if n.Label == "" && g.Cwd != "" {
		n.Label = path.Base(record.SlashPath(g.Cwd))
	}
	n.Label = cmp.Or(n.Label, g.ID)
	if g.File != nil {
		n.File, n.Label = &g.File.File, cmp.Or(n.Label, path.Base(record.SlashPath(g.File.File)))
	}
	if g.ReportedAt > 0 && g.Parent != nil && g.Parent.File != nil {
		n.ReportedIn, n.ReportedAt = g.Parent.File.File, g.ReportedAt
	}
	if g.Own != nil {
		n.WithDescendants = new(*g.Own)
	}
	if g.Holder != nil {
		n.CountedUnder = &g.Holder.ID
	}
	return n
}
