package analyze

import (
	"cmp"
	"path"
	"slices"

	"piscope/internal/record"
)

// A Relation is how an agent stands to its parent.
type Relation string

// The relations.
const (
	RelationRoot     Relation = "root"     // names no parent
	RelationFork     Relation = "fork"     // began with a copy of its parent's entries
	RelationChild    Relation = "child"    // names a parent and copies nothing
	RelationSubagent Relation = "subagent" // was run by its parent's tool call
	RelationOrphan   Relation = "orphan"   // names a parent that was not found
	RelationCycle    Relation = "cycle"    // is its own ancestor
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

// An AgentNode is a session, a sub-agent's run or an observed runtime.
type AgentNode struct {
	// ID is that of the runtime, else of the session, else the run's own name.
	ID *string `json:"id"`
	// ShortID works as a target. A run with no file has none.
	ShortID   *string  `json:"shortId"`
	SessionID *string  `json:"sessionId"`
	ParentID  *string  `json:"parentId"`
	Relation  Relation `json:"relation"`
	Depth     int      `json:"depth"`
	Label     string   `json:"label"`
	File      *string  `json:"file"`
	Model     *string  `json:"model"`
	Origin    *string  `json:"origin"`
	Launcher  *string  `json:"launcher"`
	Standing
	LastActivity *int64 `json:"lastActivity"`
	// Matches is false for a node that is shown only as the ancestor of a match.
	Matches bool `json:"matches"`
	// Own is nil when nothing is recorded, or when it is counted under the
	// runtime that CountedUnder names.
	Own          *Spend  `json:"own"`
	CountedUnder *string `json:"countedUnder"`
	// WithDescendants and Descendants also cover what an AgentFilter hides.
	WithDescendants *Spend       `json:"withDescendants"`
	Descendants     Descendants  `json:"descendants"`
	Children        []*AgentNode `json:"children"`
}

// AgentTreeResult is who started what. With no filter or limit, the own spend of
// its nodes adds up to the total.
type AgentTreeResult struct {
	Total
	// Matching is the own spend of the matches, if there is an AgentFilter.
	Matching *Spend `json:"matching"`
	// Count is the number of nodes before the limit.
	Count int          `json:"nodeCount"`
	Roots []*AgentNode `json:"roots"`
	// Nodes is the same nodes, each followed by its descendants.
	Nodes []*AgentNode `json:"-"`
}

// deepestNesting keeps the JSON within what common parsers accept. A node at
// this depth lists all of its descendants as Children.
const deepestNesting = 50

// A bough is an agent with what its subtree adds up to.
type bough struct {
	*agent
	node     AgentNode
	up       *bough
	children []*bough
	latest   int64
	shown    bool
}

// AgentTree arranges what was read by who started it, the family with the latest
// activity first. It keeps the first limit nodes, or all if that is 0.
func (a *Sessions) AgentTree(total Total, limit int) AgentTreeResult {
	r := AgentTreeResult{Total: total}
	if a.Filter.narrows() {
		r.Matching = new(Spend)
	}
	roots := a.boughs()
	for _, b := range slices.Backward(descend(roots)) {
		b.sumUp()
		if r.Matching != nil && b.node.Matches && b.own != nil {
			r.Matching.merge(b.own)
		}
	}
	slices.SortStableFunc(roots, func(x, y *bough) int { return cmp.Compare(y.latest, x.latest) })
	shown := slices.DeleteFunc(descend(roots), func(b *bough) bool { return !b.shown })
	r.Count = len(shown)
	var line []*AgentNode // the latest node at each depth
	for _, b := range first(shown, limit) {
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
func (a *Sessions) boughs() (roots []*bough) {
	agents := a.agents()
	slices.SortStableFunc(agents, func(x, y *agent) int { return cmp.Compare(x.started, y.started) })
	of := make(map[*agent]*bough, len(agents))
	for _, g := range agents {
		matches := a.Filter.keeps(g)
		of[g] = &bough{agent: g, node: g.describe(matches), latest: g.last, shown: matches}
	}
	for _, g := range agents {
		b := of[g]
		if b.up = of[g.parent]; b.up == nil {
			roots = append(roots, b)
		} else {
			b.up.children = append(b.up.children, b)
		}
	}
	return roots
}

// descend lists each bough before its descendants, and sets its depth.
func descend(roots []*bough) (order []*bough) {
	stack := slices.Clone(roots)
	slices.Reverse(stack)
	for len(stack) > 0 {
		b := stack[len(stack)-1]
		stack, order = stack[:len(stack)-1], append(order, b)
		for _, child := range slices.Backward(b.children) {
			child.node.Depth = b.node.Depth + 1
			stack = append(stack, child)
		}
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
		up.WithDescendants = cmp.Or(up.WithDescendants, new(Spend))
		up.WithDescendants.merge(b.node.WithDescendants)
	}
	up.Descendants.merge(b.node.Descendants)
	if b.listed {
		up.Descendants.count(b.agent)
	}
}

func (d *Descendants) merge(o Descendants) {
	*d = Descendants{
		d.Count + o.Count, d.Active + o.Active, d.Completed + o.Completed, d.Failed + o.Failed,
		d.Aborted + o.Aborted, d.Stale + o.Stale, d.UnknownCost + o.UnknownCost,
	}
}

func (d *Descendants) count(g *agent) {
	d.Count++
	if g.own == nil && g.holder == nil {
		d.UnknownCost++
	}
	switch orZero(g.Status) {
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

func (s *Spend) merge(o *Spend) {
	t, u := s.Tokens, o.Tokens
	s.Tokens = Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite, t.Total + u.Total}
	s.Cost += o.Cost
	s.Unpriced += o.Unpriced
}

func (g *agent) describe(matches bool) AgentNode {
	n := AgentNode{
		ID: known(g.id), ShortID: known(g.shortID), SessionID: known(g.sessionID), ParentID: known(g.parentID),
		Relation: g.relation, Label: cmp.Or(g.name, g.origin), Model: known(g.model), Origin: known(g.origin),
		Launcher: known(g.launcher), Standing: g.Standing, LastActivity: known(g.last), Matches: matches, Own: g.own,
	}
	if n.Label == "" && g.cwd != "" {
		n.Label = path.Base(record.SlashPath(g.cwd))
	}
	n.Label = cmp.Or(n.Label, g.id)
	if g.file != nil {
		n.File, n.Label = &g.file.File, cmp.Or(n.Label, path.Base(record.SlashPath(g.file.File)))
	}
	if g.own != nil {
		n.WithDescendants = new(*g.own)
	}
	if g.holder != nil {
		n.CountedUnder = &g.holder.id
	}
	return n
}
