package cache

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// CauseNewPrompt is a miss of unknown cause that read next to nothing at the first
// request of a prompt. It is a Miss's Pattern and a Loss's Cause, and never in Causes.
const CauseNewPrompt Cause = "newPrompt"

// steadyPromptSince is when Pi 0.58 took the start-up time out of the system prompt: 14 March 2026, in ms.
const steadyPromptSince = 1_773_446_400_000

// What probably lies behind CauseNewPrompt. Pi records none of them.
const (
	likelyRestart = "The likely cause is restarts: Pi before 0.58 put its start-up time in the system prompt, " +
		"so each restart lost the cache."
	likelyChange = "The likely cause is a change to the system prompt or tools, which this session does not record: " +
		"by an extension, or by a restart or /reload."
	likelyExtension = "The likely cause is an extension that changes the system prompt as a prompt starts, which Pi does not record."
	likelyProvider  = "The likely cause is the provider, which caches on its own and promises no hit, " +
		"or a change to the system prompt that Pi did not record."
)

// A Loss is what was really lost to one cause. A miss is split evenly among its
// causes, so all but Count and Within add up.
type Loss struct {
	Cause  Cause           `json:"cause"`
	Count  int64           `json:"count"`
	Tokens int64           `json:"lostTokens"`
	Cost   analyze.Dollars `json:"lostCost"`
	// Estimate is the loss on unpriced tokens, at list prices. It is no part of Cost.
	Estimate analyze.Dollars `json:"lostEstimate"`
	Gaps     CostGaps        `json:"gaps"`
	// Worst is the miss with the largest part in it.
	Worst record.Position `json:"worst"`
	// Likely is a sentence or two on what probably caused CauseNewPrompt.
	Likely string `json:"likely" null:"zero"`
	// Within counts the pauses of CauseIdle that lasted an hour or less.
	Within int64 `json:"withinHour"`

	worst size
}

// Remedy is the step that answers Likely, or empty.
func (l *Loss) Remedy() string {
	switch l.Likely {
	case likelyRestart:
		return "Update Pi, if you have not since."
	case likelyChange, likelyExtension:
		return "Check whether an extension changes the system prompt: see if the misses stop under `pi --no-extensions`."
	}
	return ""
}

// Lost is Pi's figures without the misses that lost nothing.
type Lost struct {
	LostCount    int64           `json:"lostCount"`
	LostTokens   int64           `json:"lostTokens"`
	LostCost     analyze.Dollars `json:"lostCost"`
	LostEstimate analyze.Dollars `json:"lostEstimate"`
	LostGaps     CostGaps        `json:"lostGaps"`
	Losses       []Loss          `json:"losses"` // costliest first
	// NotLost is the rest of Pi's figures, by reason, costliest first.
	NotLost []NotLost `json:"notLost"`
}

// A size ranks losses: by dollars, paid or estimated, then by tokens.
type size struct {
	dollars analyze.Dollars
	tokens  int64
}

func (s size) compare(t size) int {
	return cmp.Or(cmp.Compare(s.dollars, t.dollars), cmp.Compare(s.tokens, t.tokens))
}

// judge works out how much of a miss was really lost.
func (c *Tracker) judge(m *Miss, e *work.Step, now *request) {
	read, before := e.Usage.CacheRead, e.Past.Request
	sent := c.previous.sent
	if input := c.previous.tokens - c.previous.held; now.doubled && input >= c.previous.held {
		sent = input // it may take a second reply to show that the input holds the cache
	}
	lost, jumped := min(sent, now.sent)-read, before.Index != c.previous.index
	m.rest = CountedTwice
	if jumped {
		lost, m.rest = min(lost, before.Current()-read), OtherBranch
	}
	switch {
	case c.doubtful[now.index] && !now.doubled || c.doubtful[before.Index] && !jumped && !c.previous.doubled:
		m.NoLoss = BadUsage
	case !c.hasCache(m, e):
		m.NoLoss = NoCache
	case lost <= missFloor, c.doubtful[before.Index] && jumped:
		m.NoLoss = m.rest
	case c.previous.held == 0 && c.previous.sent < leastCached && e.Usage.CacheWrite > 0:
		m.NoLoss = TooSmall
	}
	if m.NoLoss != "" {
		m.LostCost = new(analyze.Dollars)
		return
	}
	m.LostTokens, m.Estimate = lost, c.estimate(e, lost)
	m.LostCost = c.loss(e, lost, m.CostBasis)
	// The tools come before the system prompt, and may outlast a change to it.
	if e.Past.Asked && read <= max(missFloor, now.sent/10) {
		m.likely = likelyCause(now, e.Usage.CacheWrite > 0)
	}
	m.findPattern()
}

func (m *Miss) findPattern() {
	if m.Causes[0] == CauseUnknown && m.likely != "" {
		m.Pattern = CauseNewPrompt
	}
}

// likelyCause words what lies behind CauseNewPrompt. A Pi that records its prompt has no time in it.
func likelyCause(now *request, wroteCache bool) string {
	switch {
	case !wroteCache:
		return likelyProvider
	case now.prompt != nil:
		return likelyExtension
	case now.time != 0 && now.time < steadyPromptSince:
		return likelyRestart
	}
	return likelyChange
}

// hasCache reports whether the model that missed caches at all. One that does not report
// writes shows nothing in its first reply, so there a listed price for reads is the evidence.
func (c *Tracker) hasCache(m *Miss, e *work.Step) bool {
	info := c.use(e)
	if info.caches() {
		return true
	}
	prices := cmp.Or(info.ListPrices, info.Prices)
	return m.Models != nil && prices != nil && prices.CacheRead > 0
}

func lostIn(misses []Miss) Lost {
	all := Lost{NotLost: notLostIn(misses)}
	var losses analyze.Table[Cause, Loss]
	for i := range misses {
		m := &misses[i]
		if m.NoLoss != "" {
			continue
		}
		all.LostCount++
		all.LostTokens += m.LostTokens
		all.LostCost += analyze.OrZero(m.LostCost)
		all.LostEstimate += analyze.OrZero(m.Estimate)
		all.LostGaps.note(m.CostBasis, m.LostTokens)
		causes := m.Causes
		if m.Pattern != "" {
			causes = []Cause{m.Pattern}
		}
		for j, cause := range causes {
			losses.At(cause).add(m, cause, int64(j), int64(len(causes)))
		}
	}
	all.Losses = losses.Values()
	slices.SortFunc(all.Losses, func(a, b Loss) int {
		return cmp.Or(size{b.Cost + b.Estimate, b.Tokens}.compare(size{a.Cost + a.Estimate, a.Tokens}), cmp.Compare(a.Cause, b.Cause))
	})
	return all
}

// add takes the jth of n even shares of a miss.
func (l *Loss) add(m *Miss, cause Cause, j, n int64) {
	tokens := (m.LostTokens + j) / n // the n shares sum exactly
	cost, estimate := analyze.OrZero(m.LostCost)/analyze.Dollars(n), analyze.OrZero(m.Estimate)/analyze.Dollars(n)
	l.Cause = cause
	l.Count++
	l.Tokens += tokens
	l.Cost += cost
	l.Estimate += estimate
	l.Gaps.note(m.CostBasis, tokens)
	if cause == CauseIdle && *m.IdleMs <= longCacheLife {
		l.Within++
	}
	if share := (size{cost + estimate, tokens}); share.compare(l.worst) > 0 {
		l.worst, l.Worst = share, m.Position
		if cause == CauseNewPrompt {
			l.Likely = m.likely
		}
	}
}
