package whatif

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/cache"
	"piscope/analyze/carry"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// briefResult is how many characters of a tool's result a request for a summary holds.
const briefResult = 2000

// A recording is the tape of the current session, while it is read.
type recording struct {
	tape
	setups  analyze.Table[string, setup]
	prompts map[*branch.PromptVersion]*declared
	reads   readLog
	// started is when the latest request was sent, and latest the time of the last entry.
	started, latest int64
	// counted is set once an entry counts, and measured once a request has a size.
	counted, measured bool
	// assumedPrompt is the tokens taken to be prompt and tools where nothing measures them.
	assumedPrompt float32
	// warmedIdle and warmedBusy say in which phases Pi refreshed the cache.
	warmedIdle, warmedBusy bool
}

func (h *History) record(e *work.Step) {
	r := &h.current
	for len(r.nodes) < e.Index { // repeats
		r.nodes = append(r.nodes, node{parent: int32(len(r.nodes) - 1)})
	}
	n := nodeOf(e)
	n.week = h.week(e.Time)
	if e.Parent != record.NoEntry && e.Parent != int32(e.Index-1) {
		r.nodes[e.Parent].forked = true
	}
	own := e.Charges // less the one that the tape takes

	switch {
	case h.Attribution.Untraced:
	case e.SentContext():
		n.kind, n.link = requestNode, int32(len(r.requests))
		own = h.recordRequest(e, n.week)
	case e.Kind == record.Compaction, e.Kind == record.BranchSummary:
		n.link = int32(len(r.summaries))
		own = h.recordSummary(e, &n)
	case e.Kind == record.ContextEdit:
		r.recordEdit(&n, e.Context.Replaced(e.Entry))
	case e.Kind == record.UsageEntry && e.Subtype == record.CacheWarm:
		own = h.recordRefresh(e, n.week)
	}
	for i := range own {
		if c := &own[i]; !c.Usage.Empty() {
			h.skipped.AddRequest(string(h.skipReason(e, c)), c)
		}
	}
	r.reads.follow(e, h.Attribution.FileRead)
	r.nodes, r.latest, r.counted = append(r.nodes, n), max(r.latest, e.Time), r.counted || n.counted
}

func nodeOf(e *work.Step) node {
	n := node{parent: e.Parent, counted: e.Counted()}
	if e.Clears {
		n.parent = record.NoEntry
	}
	if _, held := branch.OriginOf(e.Entry); !held && e.Kind != record.ContextEdit || e.Kind == record.Compaction {
		return n
	}
	n.cutPoint = e.Role != record.ToolResult && e.Kind != record.ContextEdit
	for i := range e.Blocks {
		b := &e.Blocks[i]
		units := int32(analyze.BlockUnits(b))
		n.units += units
		if b.Kind != record.ThinkingBlock && b.Kind != record.ImageBlock {
			n.brief += units
		}
	}
	if e.Role == record.ToolResult {
		if !leftWhole(e) {
			n.text = n.brief
		}
		n.brief = min(n.brief, briefResult)
	}
	return n
}

// leftWhole reports whether cap-results.ts spares a result: an error, or a skill.
func leftWhole(e *work.Step) bool {
	subject := e.Call.Subject()
	return e.IsError || strings.Contains(subject, "SKILL.md") || strings.Contains(subject, "skills") && skillsFolder.MatchString(subject)
}

var skillsFolder = regexp.MustCompile(`\bskills[\\/]`)

func (r *recording) recordEdit(n *node, replaced int32) {
	if replaced == record.NoEntry {
		n.units, n.brief = 0, 0
		return
	}
	n.kind, n.link = editNode, replaced
	if target := &r.nodes[replaced]; target.text > 0 {
		n.text, n.brief = n.brief, min(n.brief, briefResult)
	} else if !target.cutPoint && target.brief > 0 { // a result that no cap cuts
		n.brief = min(n.brief, briefResult)
	}
}

func (h *History) setup(e *work.Step) *setup {
	key := cmp.Or(e.Setting.Model, record.UnknownModel)
	s := h.current.setups.At(key)
	if s.model == nil {
		s.model, s.policy = h.model(key), h.options.Policy(key, e.Session.Cwd)
	}
	return s
}

// take prices the entry's own usage, and returns the charges that the tape leaves.
func (h *History) take(e *work.Step, m *model, to part, week int16) (paid, []record.Charge) {
	u := &e.Usage
	if u.Tokens() > math.MaxInt32 {
		return paid{}, e.Charges
	}
	p := paid{input: int32(u.Input), read: int32(u.CacheRead), write: int32(u.CacheWrite), write1h: int32(u.CacheWrite1h), output: int32(u.Output)}
	m.learnRates(e)
	if !e.HasUsage || len(e.Charges) == 0 {
		return p, e.Charges
	}
	var dollars float64
	p.lane, dollars = amountOf(u, &e.Charges[0])
	if m.rates[p.lane] == nil {
		return p, e.Charges
	}
	listed := m.rates[p.lane].Cost(u)
	if listed.Total <= 0 || dollars <= 0 {
		return p, e.Charges
	}
	p.factor, p.replayable, m.used = dollars/listed.Total, true, true
	h.recorded.book(entry{lane: p.lane, week: week, to: to}, u, listed, p.factor)
	return p, e.Charges[1:]
}

// amountOf is what some usage came to, in the first lane that can tell.
func amountOf(u *record.Usage, c *record.Charge) (carry.Lane, float64) {
	switch {
	case u.Priced():
		return carry.Recorded, u.Dollars()
	case c.Estimate.Total > 0:
		return carry.Estimated, c.Estimate.Total
	}
	return weighted, weights.Cost(u).Total
}

// learnRates takes the rates of a model that no catalog prices from its own records.
func (m *model) learnRates(e *work.Step) {
	if m.ListPrices != nil || !e.Usage.Priced() {
		return
	}
	const million = 1e6
	// Requests that are already on a tape keep their factor, so a rate once learnt stays.
	m.rates[carry.Recorded] = cmp.Or(m.rates[carry.Recorded], new(record.Prices))
	p, paid := m.rates[carry.Recorded], e.Rates()
	p.Input, p.Output = cmp.Or(p.Input, paid.Input*million), cmp.Or(p.Output, paid.Output*million)
	p.CacheRead = cmp.Or(p.CacheRead, paid.CacheRead*million)
	if e.Usage.CacheWrite1h == 0 {
		p.CacheWrite = cmp.Or(p.CacheWrite, paid.CacheWrite*million)
	}
}

func (h *History) recordRequest(e *work.Step, week int16) (left []record.Charge) {
	r, u := &h.current, &e.Usage
	sent := &h.Attribution.Measures
	q := request{
		setup: h.setup(e), declared: h.declaredBy(e.InForce), system: float32(sent.Prompt), last: true,
		usable: e.ContextSize() > 0, endsRun: e.Stop != record.StopToolUse && !slices.ContainsFunc(e.Blocks, isCall),
		thinking: e.Setting.Thinking != "" && e.Setting.Thinking != "off", long: u.CacheWrite1h > 0,
	}
	left = e.Charges
	if !h.Cache.Doubts(e) {
		q.paid, left = h.take(e, q.setup.model, replies, week)
	}
	q.setup.billed = e.BilledModel
	q.setup.reportsCache = q.setup.reportsCache || u.CacheRead+u.CacheWrite > 0
	q.setup.writesCache = q.setup.writesCache || u.CacheWrite > 0
	if cached := cmp.Or(u.CacheRead, u.CacheWrite); cached > 0 {
		q.setup.leastCached = min(cmp.Or(q.setup.leastCached, cached), cached)
	}
	if miss := h.Cache.MissOf(e); miss != nil {
		q.switched = slices.Contains(miss.Causes, cache.CauseModel)
		q.lostAnyway = slices.ContainsFunc(miss.Causes, func(c cache.Cause) bool { return c != cache.CauseIdle && c != cache.CauseModel })
	}
	r.placeUnexplained(e, &q, float32(sent.Unexplained))
	started := cmp.Or(e.Started, e.Time)
	if q.started = started; e.Counted() {
		h.newest = max(h.newest, started)
	}
	if before := r.closePause(started); before != nil {
		before.last = false
		q.long = q.long || u.CacheWrite == 0 && before.long && before.setup == q.setup
	}
	q.busy = math.MaxInt64
	if q.endsRun {
		q.busy = max(e.Time-started, 0)
	}
	r.requests, r.started = append(r.requests, q), started
	return left
}

// placeUnexplained adds the growth that no entry accounts for to the entry before a request.
// In a file that has lost its start and records no prompt, some of that is the prompt and
// tools, which no compaction removes.
func (r *recording) placeUnexplained(e *work.Step, q *request, tokens float32) {
	const largePrompt = 20_000 // real sessions have 2,000 to 12,000
	if e.InForce == nil && q.system == 0 {
		if !r.measured {
			r.assumedPrompt = min(tokens, largePrompt)
			tokens -= r.assumedPrompt
		}
		q.system = min(r.assumedPrompt, float32(q.prompt()))
	}
	r.measured = r.measured || e.Usage.Sent() > 0
	if e.Parent != record.NoEntry {
		r.nodes[e.Parent].size += tokens
	}
}

func isCall(b record.Block) bool { return b.Kind == record.CallBlock }

// closePause ends the pause after the latest request, and returns that request or nil.
func (r *recording) closePause(until int64) *request {
	if len(r.requests) == 0 {
		return nil
	}
	q := &r.requests[len(r.requests)-1]
	if r.started != 0 {
		q.pause = max(until-r.started, 0)
	}
	return q
}

func (h *History) recordSummary(e *work.Step, n *node) (left []record.Charge) {
	s := summary{setup: h.setup(e), cut: e.Target}
	s.paid, left = h.take(e, s.setup.model, summaries, n.week)
	n.kind = branchSummaryNode
	if e.Kind == record.Compaction {
		n.kind = compactionNode
		h.recorded.compactions += count(n.counted)
	}
	if s.cut == record.NoEntry {
		s.cut = int32(e.Index)
	}
	h.current.summaries = append(h.current.summaries, s)
	return left
}

func (h *History) recordRefresh(e *work.Step, week int16) (left []record.Charge) {
	r := &h.current
	if len(r.requests) == 0 {
		return e.Charges
	}
	q := &r.requests[len(r.requests)-1]
	q.refreshes = min(q.refreshes, math.MaxInt16-1) + 1
	idle := e.Time-r.started > q.busy
	r.warmedIdle, r.warmedBusy = r.warmedIdle || idle, r.warmedBusy || !idle
	if !q.replayable || len(e.Charges) == 0 {
		return e.Charges
	}
	if lane, _ := amountOf(&e.Usage, &e.Charges[0]); lane != q.lane {
		return e.Charges
	}
	p, left := h.take(e, q.setup.model, refreshes, week)
	if p.replayable {
		q.refreshCost += q.setup.rates[p.lane].Cost(&e.Usage).Total * p.factor
		q.refreshTokens += e.Usage.Prompt()
		h.recorded.refreshes++
	}
	return left
}

// declaredBy sizes the MCP tools of the prompt that the latest request had.
func (h *History) declaredBy(v *branch.PromptVersion) *declared {
	r := &h.current
	if d, known := r.prompts[v]; known || v == nil {
		return d
	}
	d := &declared{offered: h.Attribution.Offered}
	for o, tokens := range h.Attribution.PromptParts {
		switch {
		case o.Kind == analyze.MCPSchema:
			d.tools = append(d.tools, declaredTool{o.Name, tokens})
		case o.Kind == analyze.ToolSchema && record.IsResourceTool(o.Name), o == analyze.Origin{Kind: analyze.PromptText, Name: record.ServersSection},
			o == analyze.Origin{Kind: analyze.PromptText, Name: record.CodemodeServers}:
			d.shared += tokens
		}
	}
	if len(d.tools)+len(d.offered) == 0 {
		d = nil
	} else {
		h.prompts = append(h.prompts, d)
	}
	if r.prompts == nil {
		r.prompts = make(map[*branch.PromptVersion]*declared)
	}
	r.prompts[v] = d
	return d
}

// finish sizes the tape's nodes, which only later requests measured, and keeps it.
func (h *History) finish(s *record.Session) {
	r := &h.current
	if r.counted && len(r.requests) > 0 {
		r.closePause(r.latest)
		t := &tape{session: s, nodes: slices.Clone(r.nodes), requests: slices.Clone(r.requests), summaries: slices.Clone(r.summaries)}
		for i := range t.nodes {
			n, size := &t.nodes[i], float32(h.Attribution.Size(int32(i)))
			if n.kind == compactionNode {
				t.summaries[n.link].size = size
			} else {
				n.size += size
			}
		}
		t.notePrunings(h.Attribution.Cuts)
		for _, used := range r.setups.All {
			used.window, _ = h.options.Models.Window(s, &record.Setting{Model: used.key})
		}
		h.learnLifetimes(t)
		r.calibrate(t)
		r.reads.count(t, &h.rereads)
		h.keep(t)
	}
	*r = recording{tape: tape{nodes: r.nodes[:0], requests: r.requests[:0], summaries: r.summaries[:0]}}
}

func (t *tape) notePrunings(cuts []carry.Cut) {
	for _, cut := range cuts {
		size := float64(t.nodes[cut.Entry].size)
		if cut.Unsent || size <= 0 {
			continue
		}
		if t.prunings == nil {
			t.prunings = make(map[int32][]pruning)
		}
		t.nodes[cut.By].pruned = true
		t.prunings[cut.By] = append(t.prunings[cut.By], pruning{cut.Entry, min(cut.Tokens/size, 1)})
	}
}

func count(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
